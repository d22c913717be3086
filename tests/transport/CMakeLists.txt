weft_add_test(transport SOURCES arena_test.cpp messenger_test.cpp progress_test.cpp RANKS 2 5)
