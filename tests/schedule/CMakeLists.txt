weft_add_test(schedule SOURCES blocks_test.cpp dry_run_test.cpp)
