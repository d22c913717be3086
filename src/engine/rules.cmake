# VkFFT is one header, and calls CUDA by name. Weft redirects the calls that release 1.2 makes.
find_path(VKFFT_INCLUDE_DIR vkFFT.h)
if(CUDAToolkit_FOUND AND VKFFT_INCLUDE_DIR AND NOT EXISTS ${VKFFT_INCLUDE_DIR}/vkFFT)
  target_include_directories(weft_objects SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  # It only generates source on the host, so optimising it would cost much and gain nothing.
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/cuda/vkfft.cpp PROPERTIES
    COMPILE_DEFINITIONS WEFT_HAS_VKFFT COMPILE_OPTIONS -O0)
endif()
