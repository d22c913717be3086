# Stand-ins for NVIDIA's libraries, which describe machines that the tests cannot run on.
set(mocks ${CMAKE_CURRENT_BINARY_DIR}/lib)
weft_add_test(mock_gpus SOURCES machines_test.cpp RANKS 2)

function(add_mock name version)
  set(target mock_${name}_${version})
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -O0)
  target_compile_definitions(${target} PRIVATE MOCK_VERSION=${version})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
    LIBRARY_OUTPUT_DIRECTORY ${mocks})
  add_dependencies(test_mock_gpus ${target})
endfunction()
add_mock(cuda 1 driver.cpp driver_defaults.cpp)
add_mock(nvrtc 12 toolkit.c)
add_mock(nvrtc 13 toolkit.c)
add_mock(cufft 11 toolkit.c)
add_mock(cufft 12 toolkit.c)

# A process loads each library once, so every machine needs a run of its own.
set_property(TEST mock_gpus.2 APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${mocks} GTEST_FILTER=Cuda12.*)
foreach(machine IN ITEMS Cuda13 NoNvrtc)
  weft_add_run(mock_gpus.${machine} test_mock_gpus 2)
  set_property(TEST mock_gpus.${machine} APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${mocks}
    GTEST_FILTER=${machine}.*)
endforeach()
