# The kernels are built for AVX-512, AVX2, SSE4 or NEON, and plain C++. They keep vectors in arrays,
# which rules out the instruction sets whose vectors have no fixed size.
file(GLOB codelets ${CMAKE_CURRENT_LIST_DIR}/simd/*.cpp)
# Highway has HWY_NEON_WITHOUT_AES from version 1.0.4 on.
set(targets "HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR")
if(hwy_VERSION VERSION_GREATER_EQUAL 1.0.4)
  string(APPEND targets "|HWY_NEON_WITHOUT_AES")
endif()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/kernels.cpp ${codelets}
  ${CMAKE_CURRENT_LIST_DIR}/operations/formula_kernels.cpp
  ${CMAKE_CURRENT_LIST_DIR}/operations/shell_kernels.cpp
  PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(~(${targets}))")
# A formula rounds each product, so that a * b - b * a is zero.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/operations/formula_kernels.cpp
  PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# These are plain loops, which only -O3 vectorises.
set_source_files_properties(
  ${CMAKE_CURRENT_LIST_DIR}/operations/element_work.cpp
  ${CMAKE_CURRENT_LIST_DIR}/memory/strided_copy.cpp
  ${CMAKE_CURRENT_LIST_DIR}/operations/twiddle_work.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
# A wide load of fields that were just stored one by one would wait for all of a kernel's stores.
file(GLOB callers ${CMAKE_CURRENT_LIST_DIR}/fft/*_fft.cpp ${CMAKE_CURRENT_LIST_DIR}/lines/*.cpp)
set_source_files_properties(${callers} ${CMAKE_CURRENT_LIST_DIR}/kernels.cpp
  PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
# The codelets are already in the order that needs the fewest registers. GCC must not sink a
# difference down to its use, which keeps both terms alive and can triple the spills. Its other two
# passes only take time.
set(in_order -fno-tree-sink -fno-tree-vectorize -fno-schedule-insns2)
set_source_files_properties(${codelets} PROPERTIES COMPILE_OPTIONS
  "$<$<NOT:$<CONFIG:Debug>>:-O2>;$<$<CXX_COMPILER_ID:GNU>:${in_order}>")
