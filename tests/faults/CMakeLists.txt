weft_add_test(starvation SOURCES starvation.cpp starvation_test.cpp $<TARGET_OBJECTS:weft_c_objects>
  RANKS 1 3)
target_link_options(test_starvation PRIVATE "LINKER:--wrap=posix_memalign,--wrap=mmap,--wrap=munmap")
