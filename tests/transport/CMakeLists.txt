file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_add_test(transport SOURCES ${sources} ../support/heap/requests.cpp RANKS 2 7)

# Jobs over TCP between network namespaces, with these ranks on each node.
foreach(ranks IN ITEMS 2,2 3,1,2)
  add_test(NAME transport.nodes.${ranks} COMMAND ${PROJECT_SOURCE_DIR}/bench/exchange/nodes.sh
    2gbit ${ranks} $<TARGET_FILE:test_transport> --gtest_filter=Nodes.*)
  set_tests_properties(transport.nodes.${ranks} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120
    ENVIRONMENT "${WEFT_TEST_ENVIRONMENT};MPIEXEC=${MPIEXEC_EXECUTABLE}"
    FAIL_REGULAR_EXPRESSION "Every test was skipped")
endforeach()

if(CUDAToolkit_FOUND)
  weft_add_test(gpu_transports SOURCES cuda/choice_test.cpp cuda/results_test.cpp cuda/routes.cpp
    cuda/streams_test.cpp RANKS 2 3 4 LABELS gpu)
  # NVSHMEM jobs that share a GPU use one name for their shared memory.
  set_property(TEST gpu_transports.2 gpu_transports.3 gpu_transports.4 PROPERTY RESOURCE_LOCK gpu)
endif()
