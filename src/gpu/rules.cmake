# Embeds the device code, which NVRTC compiles when a plan is made.
if(CUDAToolkit_FOUND)
  file(GLOB kernel_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/kernels/*.cuh)
  list(APPEND kernel_files ${CMAKE_CURRENT_LIST_DIR}/../program/twiddle.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
  set(embedded "")
  foreach(kernel_file IN LISTS kernel_files)
    cmake_path(GET kernel_file FILENAME kernel_name)
    file(READ ${kernel_file} kernel_text)
    string(APPEND embedded "{\"${kernel_name}\", R\"weft(${kernel_text})weft\"},\n")
  endforeach()
  string(SHA1 kernel_digest "${embedded}")
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/kernel_files.inc @ONLY CONTENT [[
constexpr const char* kernel_digest = "@kernel_digest@";
const SourceFile kernel_files[] = {@embedded@};
]])
  target_include_directories(weft_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endif()
