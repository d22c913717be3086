weft_add_test(dry_run SOURCES dry_run_test.cpp)
weft_add_test(long_axis SOURCES long_axis_test.cpp RANKS 2 3 7)
weft_add_test(tile_order SOURCES tile_order_test.cpp RANKS 2)
