# Most files spend longer parsing these headers than compiling their own code.
set(common_headers <algorithm> <array> <atomic> <chrono> <complex> <cstring> <fstream> <functional>
  <map> <memory> <mutex> <numeric> <optional> <span> <sstream> <string> <variant> <vector>
  <mpi.h> <weft/plan_base.hpp>)

foreach(target weft_objects weft_c_objects weft_command_parts)
  if(NOT TARGET ${target})
    continue()
  endif()
  target_precompile_headers(${target} PRIVATE ${common_headers})
  # A precompiled header does not suit a file with flags of its own.
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(options ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
    get_source_file_property(definitions ${source} TARGET_DIRECTORY ${target} COMPILE_DEFINITIONS)
    if(options OR definitions)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target}
        PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endforeach()

# The test programs have the same flags, so they share one.
get_property(tests GLOBAL PROPERTY weft_test_targets)
if(tests)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(weft_test_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(weft_test_headers PRIVATE weft_test_support)
  target_compile_options(weft_test_headers PRIVATE -O0)
  target_precompile_headers(weft_test_headers PRIVATE
    ${common_headers} <random> <gmock/gmock.h> <gtest/gtest.h>)
  foreach(test IN LISTS tests)
    target_precompile_headers(${test} REUSE_FROM weft_test_headers)
  endforeach()
endif()
