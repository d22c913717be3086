foreach(name IN ITEMS bricks full_gpu memory overlap sparse)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE weft::weft)
endforeach()

if(FFTW_INCLUDE_DIR AND FFTW_fftw3_mpi AND FFTW_fftw3)
  add_executable(bench_transpose transpose.cpp)
  target_include_directories(bench_transpose SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(bench_transpose PRIVATE weft::weft ${FFTW_fftw3_mpi} ${FFTW_fftw3})
endif()

add_subdirectory(cluster)
