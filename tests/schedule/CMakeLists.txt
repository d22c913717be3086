weft_add_test(schedule
  SOURCES allocations_test.cpp cost_model_test.cpp hazard_test.cpp rounds_test.cpp twiddle_test.cpp)
