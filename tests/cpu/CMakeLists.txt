add_library(weft_stage_rig STATIC rig.cpp checks.cpp move_checks.cpp)
target_link_libraries(weft_stage_rig PUBLIC weft_test_support)
target_compile_options(weft_stage_rig PRIVATE -O1)

weft_add_test(cpu SOURCES transforms.cpp streaming.cpp moves.cpp operations.cpp threads.cpp
  traffic.cpp LIBRARIES weft_stage_rig)
