weft_add_test(starvation SOURCES starvation.cpp starvation_test.cpp $<TARGET_OBJECTS:weft_c_objects>
  RANKS 1 3)
target_link_options(test_starvation PRIVATE "LINKER:--wrap=posix_memalign,--wrap=mmap,--wrap=munmap")

weft_add_test(failures SOURCES storage_test.cpp mpi_error_test.cpp host_share_test.cpp
  RANKS 3 LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/private_mounts)
target_link_options(test_failures PRIVATE
  "LINKER:--wrap=memfd_create,--wrap=MPI_Start,--wrap=MPI_Win_allocate")

# The first run is at MPI_THREAD_FUNNELED, like all other tests.
weft_add_test(threads SOURCES threads_test.cpp RANKS 2)
foreach(level IN ITEMS serialized multiple)
  weft_add_run(threads.${level} test_threads 2)
  set_property(TEST threads.${level} APPEND PROPERTY ENVIRONMENT WEFT_TEST_THREAD_LEVEL=${level})
endforeach()
weft_add_run(threads.different_plans test_threads 5)
set_property(TEST threads.different_plans APPEND PROPERTY ENVIRONMENT GTEST_FILTER=DifferentPlans.*)
