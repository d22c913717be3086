weft_add_test(transport RANKS 2 7 SOURCES
  arena_test.cpp messenger_test.cpp progress_test.cpp rank_count_test.cpp saved_transport_test.cpp)
