weft_add_test(npy_header SOURCES header_fuzz_test.cpp)
