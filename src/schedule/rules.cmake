# Embeds the device code of the factors, which becomes the source of a CUDA callback.
set(factor_text "")
foreach(factor_file factor.cuh factor_callback.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${factor_file})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${factor_file} text)
  string(APPEND factor_text "${text}")
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/schedule/factor_source.inc @ONLY CONTENT [[
constexpr const char* factor_source = R"weft(@factor_text@)weft";
]])
target_include_directories(weft_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# These are plain loops, which only -O3 vectorises.
set_source_files_properties(
  ${CMAKE_CURRENT_LIST_DIR}/factor_walk.cpp ${CMAKE_CURRENT_LIST_DIR}/host_factor.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
