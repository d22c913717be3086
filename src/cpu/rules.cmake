# The kernels are built for AVX-512, AVX2, SSE4 or NEON, and plain C++. They keep vectors in arrays,
# which rules out the instruction sets whose vectors have no fixed size.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/kernels.cpp PROPERTIES COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
# These are plain loops, which only -O3 vectorises.
set_source_files_properties(
  ${CMAKE_CURRENT_LIST_DIR}/operations/element_work.cpp
  ${CMAKE_CURRENT_LIST_DIR}/memory/strided_copy.cpp
  ${CMAKE_CURRENT_LIST_DIR}/operations/twiddle_work.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
