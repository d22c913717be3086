find_package(GTest REQUIRED)

add_library(weft_internal STATIC)
target_link_libraries(weft_internal PUBLIC weft_objects)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(weft_test_support STATIC ${support})
# Its sums would take most of the time of an unoptimised run.
set_source_files_properties(support/oracle.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(weft_test_support PUBLIC .)
target_link_libraries(weft_test_support PUBLIC weft_internal GTest::gmock GTest::gtest)

# Lets Open MPI run as root and with more ranks than cores. Other libraries ignore these.
set(WEFT_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_hwloc_base_binding_policy=none OMP_WAIT_POLICY=passive)

set(WEFT_TEST_TIMEOUT 600 CACHE STRING "Seconds for one run of a GoogleTest suite")

# weft_add_test(name SOURCES a.cpp ... [RANKS 1 2 ...] [LABELS gpu] [LIBRARIES ...]
#   [LAUNCHER script])
# builds bin/test_<name> and runs it on each rank count.
function(weft_add_test name)
  cmake_parse_arguments(test "" "" "SOURCES;RANKS;LABELS;LIBRARIES;LAUNCHER" ${ARGN})
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE weft_test_support ${test_LIBRARIES})
  # Tests spend their time in the library, so optimising them only slows the build.
  target_compile_options(test_${name} PRIVATE -O0)
  set_property(GLOBAL APPEND PROPERTY weft_test_targets test_${name})
  if(NOT test_RANKS)
    set(test_RANKS 1)
  endif()
  foreach(ranks IN LISTS test_RANKS)
    add_test(NAME ${name}.${ranks} COMMAND ${test_LAUNCHER}
      ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_${name}>)
    set_tests_properties(${name}.${ranks} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}"
      LABELS "${test_LABELS}" TIMEOUT ${WEFT_TEST_TIMEOUT}
      SKIP_REGULAR_EXPRESSION "Every test was skipped")
  endforeach()
endfunction()

# weft_add_run(name target ranks [output]) runs a program that is no GoogleTest suite. It must succeed
# or, if a regular expression is given, print that.
function(weft_add_run name target ranks)
  if(NOT TARGET ${target})
    return()
  endif()
  add_test(NAME ${name} COMMAND
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}" TIMEOUT 120)
  if(ARGN)
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${ARGN}")
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
