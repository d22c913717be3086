# Each benchmark uses only the public API, and is built if its peer is installed.

find_path(FFTW_INCLUDE_DIR fftw3-mpi.h)
foreach(name IN ITEMS fftw3_mpi fftw3f_mpi fftw3 fftw3f)
  find_library(FFTW_${name} ${name})
  list(APPEND fftw_libraries ${FFTW_${name}})
endforeach()
if(FFTW_INCLUDE_DIR AND NOT fftw_libraries MATCHES NOTFOUND)
  add_executable(cpu_transform cpu_transform.cpp cpu_cases.cpp cpu_contest.cpp)
  target_include_directories(cpu_transform SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(cpu_transform PRIVATE weft::weft ${fftw_libraries})
endif()

if(CUDAToolkit_FOUND)
  add_subdirectory(gpu)
endif()

add_executable(bench_tuning tuning.cpp)
target_link_libraries(bench_tuning PRIVATE weft::weft)

add_subdirectory(exchange)
