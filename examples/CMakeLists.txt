# The C++ examples. Each checks its own result, and fails if that is wrong.
foreach(name IN ITEMS first_program particle_mesh signal spectrometer taylor_green)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE weft::weft)
endforeach()
