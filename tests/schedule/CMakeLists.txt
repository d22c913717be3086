weft_add_test(schedule
  SOURCES blocks_test.cpp cost_model_test.cpp dry_run_test.cpp factor_test.cpp hazard_test.cpp)
weft_add_test(long_axis SOURCES long_axis_test.cpp RANKS 2 3 7)
