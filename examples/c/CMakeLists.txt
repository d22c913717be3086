add_executable(example_first_c first.c)
set_target_properties(example_first_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(example_first_c PRIVATE weft::weft m)
