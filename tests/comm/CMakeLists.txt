weft_add_test(comm SOURCES channel_test.cpp directory_test.cpp sparse_test.cpp RANKS 1 3 6)
