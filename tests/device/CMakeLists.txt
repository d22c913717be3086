weft_add_test(device SOURCES fallback_test.cpp library_test.cpp RANKS 1 3)
# Hiding the GPUs makes every machine one without.
set_property(TEST device.1 device.3 APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=)

if(CUDAToolkit_FOUND)
  add_subdirectory(mock)
endif()
