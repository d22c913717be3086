if(NOT WEFT_BUILD_TOOLS)
  return()
endif()

# These parts use the shared library, which must not meet the test support's static copy.
add_executable(test_parsers parser_fuzz_test.cpp)
target_link_libraries(test_parsers PRIVATE weft_command_parts GTest::gtest_main)
target_include_directories(test_parsers PRIVATE ..)
target_compile_options(test_parsers PRIVATE -O0)
add_test(NAME parsers COMMAND test_parsers)

weft_add_pytest(command .)
