# Each benchmark uses only the public API, and is built if its peer is installed.

add_library(bench_timing MODULE timing.cpp)
target_link_libraries(bench_timing PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX)

add_executable(bench_formulas formulas.cpp)
target_link_libraries(bench_formulas PRIVATE weft::weft)

if(CUDAToolkit_FOUND)
  add_subdirectory(gpu)
endif()

# What ./benchmark needs.
add_custom_target(benchmarks)
foreach(target IN ITEMS bench_timing weft_python gpu_bench)
  if(TARGET ${target})
    add_dependencies(benchmarks ${target})
  endif()
endforeach()

find_path(FFTW_INCLUDE_DIR fftw3-mpi.h)
find_library(FFTW_fftw3_mpi fftw3_mpi)
find_library(FFTW_fftw3 fftw3)
add_subdirectory(exchange)
