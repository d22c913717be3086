weft_add_run(example.first_program example_first_program 3)
weft_add_run(example.signal example_signal 3)
weft_add_run(example.spectrometer example_spectrometer 2)
weft_add_run(example.particle_mesh example_particle_mesh 7)
weft_add_run(example.taylor_green example_taylor_green 6)

# Without a GPU they fall back to the host, and count as skipped.
if(WEFT_BUILD_EXAMPLES)
  foreach(name IN ITEMS signal spectrometer taylor_green)
    add_test(NAME example.${name}.gpu COMMAND
      ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_${name}> gpu)
    set_tests_properties(example.${name}.gpu PROPERTIES LABELS gpu TIMEOUT 300
      SKIP_REGULAR_EXPRESSION "running on the host" ENVIRONMENT "${WEFT_TEST_ENVIRONMENT}")
  endforeach()
endif()
