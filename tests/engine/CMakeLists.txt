weft_add_test(host_engines SOURCES host_engines.cpp LIBRARIES weft_stage_rig)
