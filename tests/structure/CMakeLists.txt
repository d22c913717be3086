weft_add_pytest(structure .)
set_property(TEST structure APPEND PROPERTY ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} NM=${CMAKE_NM}
  CONFIGURATION=${CMAKE_BUILD_TYPE})
weft_add_test(abi SOURCES abi_test.cpp)
