weft_add_test(exchange SOURCES copy_test.cpp halo_test.cpp redistribution_test.cpp RANKS 1 4 6)
weft_add_test(lifetime SOURCES lifetime_test.cpp RANKS 2)
weft_add_test(large_message SOURCES large_message_test.cpp RANKS 2)
