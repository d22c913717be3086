if(CUDAToolkit_FOUND)
  weft_add_test(gpu_compile SOURCES compile_test.cpp butterfly_test.cpp cache_test.cpp LIBRARIES weft_stage_rig)
  weft_add_test(gpu_formulas SOURCES formula_compile_test.cpp)
  weft_add_test(gpu_stages SOURCES stage_test.cpp level_test.cpp plane_test.cpp move_test.cpp LABELS gpu
    LIBRARIES weft_stage_rig)
  weft_add_test(gpu_plans SOURCES callback_test.cpp plan_test.cpp RANKS 1 2 4 LABELS gpu)
endif()
