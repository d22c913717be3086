set(sources checks.cpp grids.cpp main.cpp transform.cpp
  ${PROJECT_SOURCE_DIR}/tools/known_results/closed_form.cpp)
if(MPI_CXX_LIB_NAMES STREQUAL simgrid)
  # SMPI loads a copy of this for each rank, which keeps the ranks' variables apart.
  add_library(sim_cluster MODULE ${sources} smpi_gaps.cpp smpi_waiting.cpp)
  target_link_options(sim_cluster PRIVATE -s LINKER:-Bsymbolic,--gc-sections)
else()
  add_executable(sim_cluster ${sources})
endif()
target_include_directories(sim_cluster PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(sim_cluster PRIVATE weft_objects)
