add_test(NAME release.unedited COMMAND sha256sum --check --strict --quiet SHA256SUMS
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

# The library's file, and not its target, so that today's headers are out of reach.
add_executable(release_c v0.1.0/program.c)
target_include_directories(release_c PRIVATE v0.1.0/include)
target_link_libraries(release_c PRIVATE $<TARGET_FILE:weft> MPI::MPI_CXX m)
set_target_properties(release_c PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_compile_options(release_c PRIVATE -O0)
add_dependencies(release_c weft)
weft_add_run(release.c release_c 4)

add_executable(release_cpp v0.1.0/program.cpp)
target_link_libraries(release_cpp PRIVATE weft::weft)
target_compile_options(release_cpp PRIVATE -O0)
weft_add_run(release.cpp release_cpp 4)

if(TARGET weft_fortran AND MPI_Fortran_HAVE_F08_MODULE)
  add_executable(release_fortran v0.1.0/program.F90)
  target_link_libraries(release_fortran PRIVATE weft::fortran MPI::MPI_Fortran)
  target_compile_options(release_fortran PRIVATE -O0
    $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none>)
  weft_add_run(release.fortran release_fortran 4)
endif()

if(WEFT_BUILD_TOOLS)
  weft_add_pytest(release.commands v0.1.0/test_commands.py)
endif()
if(WEFT_BUILD_PYTHON)
  weft_add_pytest(release.python v0.1.0/test_program.py RANKS 4)
  weft_add_pytest(release.tuning v0.1.0/test_tuning.py RANKS 4)
  weft_add_pytest(release.layouts v0.1.0/test_layouts.py RANKS 6)
endif()
