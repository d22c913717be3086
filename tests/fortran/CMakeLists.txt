if(NOT TARGET weft_fortran OR NOT MPI_Fortran_HAVE_F08_MODULE)
  add_test(NAME fortran COMMAND ${CMAKE_COMMAND} -E echo "No Fortran compiler with mpi_f08")
  set_tests_properties(fortran PROPERTIES SKIP_REGULAR_EXPRESSION "No Fortran")
  return()
endif()

add_executable(test_fortran main.F90 checks.f90 exchanges.f90 files.f90 formulas.f90 misuse.f90 transforms.f90)
target_link_libraries(test_fortran PRIVATE weft::fortran MPI::MPI_Fortran)
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  target_compile_options(test_fortran PRIVATE -O0 -std=f2008 -fcheck=bounds -ffree-line-length-none)
endif()

weft_add_run(fortran.1 test_fortran 1)
weft_add_run(fortran.3 test_fortran 3)
weft_add_run(fortran.first example_first_fortran 3 "^mode \\(4, 3, 2\\) holds 16384.0\n$")
weft_add_run(fortran.poisson example_poisson_fortran 6)
weft_add_run(fortran.openacc example_openacc_fortran 2 "the norm 32768.0")

add_test(NAME fortran.stop COMMAND test_fortran mistake)
set_tests_properties(fortran.stop PROPERTIES
  PASS_REGULAR_EXPRESSION "weft: 17 is no weft_norm" FAIL_REGULAR_EXPRESSION "went on")

add_test(NAME fortran.manual COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLANGUAGE=fortran
  -P ${PROJECT_SOURCE_DIR}/tests/manual_snippets.cmake)
