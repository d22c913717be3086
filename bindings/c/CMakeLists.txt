# Part of libweft, but written against the public headers alone.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_c_objects OBJECT ${sources})
set_target_properties(weft_c_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(weft_c_objects PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_c_objects PRIVATE ${weft_mpi})
target_sources(weft PRIVATE $<TARGET_OBJECTS:weft_c_objects>)
