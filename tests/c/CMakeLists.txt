add_executable(test_c main.c exchanges.c files.c formulas.c refusals.c transforms.c)
set_target_properties(test_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(test_c PRIVATE -O0 -pedantic-errors)
target_link_libraries(test_c PRIVATE weft::weft m)

weft_add_run(c.1 test_c 1)
weft_add_run(c.5 test_c 5)
weft_add_run(c.first example_first_c 3 "^mode \\(1, 2, 3\\) holds 16384.0\n$")

add_test(NAME c.manual COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLANGUAGE=c
  -P ${PROJECT_SOURCE_DIR}/tests/manual_snippets.cmake)
