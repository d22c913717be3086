file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_add_test(plan SOURCES ${sources} ../support/heap/requests.cpp RANKS 1 2 3 4 5 6 7 8 13)

# Pretend nodes of two ranks make a plan combine shared memory with messages.
add_test(NAME plan.nodes COMMAND
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 6 $<TARGET_FILE:test_plan> --gtest_filter=Random.*)
set_tests_properties(plan.nodes PROPERTIES
  ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_RANKS_PER_NODE=2" TIMEOUT 600)

# The same problems with FFTW doing the local transforms.
find_library(WEFT_TEST_FFTW fftw3f)
if(WEFT_TEST_FFTW)
  add_test(NAME plan.fftw COMMAND
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_plan> --gtest_filter=Random.*)
  set_tests_properties(plan.fftw PROPERTIES
    ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_ENGINE=fftw" TIMEOUT 600)
endif()

add_test(NAME plan.gpu COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 4
  $<TARGET_FILE:test_plan> --gtest_filter=KnownValues.*:Workspaces.*:Random.Operations*)
set_tests_properties(plan.gpu PROPERTIES ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};WEFT_TEST_DEVICE=gpu"
  LABELS gpu TIMEOUT 600 SKIP_REGULAR_EXPRESSION "Every test was skipped")

add_subdirectory(exchange)
add_subdirectory(scheduling)
add_subdirectory(misuse)
add_subdirectory(cluster)
