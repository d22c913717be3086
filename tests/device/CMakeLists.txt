weft_add_test(device SOURCES fallback_test.cpp library_test.cpp RANKS 1 3)
# Hiding the GPUs makes every machine one without.
set_property(TEST device.1 device.3 APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=)

if(CUDAToolkit_FOUND)
  weft_add_test(gpu_transports SOURCES cuda/choice_test.cpp cuda/results_test.cpp cuda/routes.cpp
    cuda/streams_test.cpp RANKS 2 3 4 LABELS gpu)
  # NVSHMEM jobs that share a GPU use one name for their shared memory.
  set_property(TEST gpu_transports.2 gpu_transports.3 gpu_transports.4 PROPERTY RESOURCE_LOCK gpu)
endif()
