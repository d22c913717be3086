find_package(Python 3.11 COMPONENTS Interpreter)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import numpy, pytest, scipy"
    RESULT_VARIABLE weft_pytest_missing ERROR_QUIET)
endif()

# weft_add_pytest(name path [RANKS 1 2 ...]) runs pytest on a file or folder: alone, or under the
# launcher on each rank count. Without pytest, NumPy and SciPy, ctest lists the test as not run.
function(weft_add_pytest name path)
  cmake_parse_arguments(test "" "" "RANKS" ${ARGN})
  set(pytest ${Python_EXECUTABLE} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/${path})
  if(NOT test_RANKS)
    add_test(NAME ${name} COMMAND ${pytest})
    set(tests ${name})
  endif()
  foreach(ranks IN LISTS test_RANKS)
    # A rank that went on after a failure would meet the others in the wrong call.
    add_test(NAME ${name}.${ranks} COMMAND
      ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${pytest} --exitfirst)
    list(APPEND tests ${name}.${ranks})
  endforeach()
  set(environment ${WEFT_TEST_ENVIRONMENT} MPIEXEC=${MPIEXEC_EXECUTABLE}
    TEST_BUILD_DIR=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_BINARY_DIR}/python
    # Open MPI's probes for networks, and its pause after a refusal, would take most of the time.
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi,uct OMPI_MCA_odls_base_sigkill_timeout=0
    OPENBLAS_NUM_THREADS=1)
  set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
  if(NOT Python_FOUND OR weft_pytest_missing)
    set_tests_properties(${tests} PROPERTIES DISABLED ON)
  endif()
endfunction()
