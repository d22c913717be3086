include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER OR NOT TARGET CUDA::cufft OR NOT TARGET CUDA::nvrtc OR
   CUDAToolkit_VERSION VERSION_LESS 12.8)
  return()
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
enable_language(CUDA)

add_executable(gpu_bench main.cpp case.cpp first_plan.cpp fused.cpp kernels.cu peer.cpp signal.cpp
  spectrometer.cpp sweeps.cpp wide.cpp)
target_link_libraries(gpu_bench PRIVATE weft::weft CUDA::cufft CUDA::nvrtc)
