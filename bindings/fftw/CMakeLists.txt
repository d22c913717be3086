# libweft_fftw, and beside it a prefix in which it has FFTW's names. That prefix is on no search
# path, so it hides the system's FFTW only from a build that asks for it.
set(fftw_prefix ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft-fftw)
include(interface/generate.cmake)
include(package/prefix.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp serial/*.cpp)
file(GLOB api CONFIGURE_DEPENDS api/*.cpp)
if(weft_has_mpi)
  file(GLOB distributed CONFIGURE_DEPENDS mpi/*.cpp)
  list(APPEND sources ${distributed} ${CMAKE_CURRENT_BINARY_DIR}/mpi_f03.c)
else()
  list(FILTER api EXCLUDE REGEX "/mpi_[^/]*$")
endif()

add_library(weft_fftw_single OBJECT ${api})
target_compile_definitions(weft_fftw_single PRIVATE WEFT_FFTW_SINGLE)
add_library(weft_fftw SHARED ${sources} ${api} $<TARGET_OBJECTS:weft_fftw_single>)
add_library(weft::fftw ALIAS weft_fftw)
foreach(target IN ITEMS weft_fftw weft_fftw_single)
  target_include_directories(${target} PRIVATE . PUBLIC $<BUILD_INTERFACE:${fftw_prefix}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/weft-fftw/include>)
  target_link_libraries(${target} PRIVATE weft)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()
# The second path serves a program that reaches the library through the prefix. Calls within the
# library stay there, even if FFTW was loaded first.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/package/exports.map)
set_target_properties(weft_fftw PROPERTIES EXPORT_NAME fftw LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  BUILD_RPATH "$ORIGIN/../.." INSTALL_RPATH "$ORIGIN;$ORIGIN/../..")
target_link_options(weft_fftw PRIVATE "LINKER:--version-script=${exports},-Bsymbolic-functions")

if(WEFT_INSTALL)
  install(TARGETS weft_fftw EXPORT weft-targets)
  install(DIRECTORY ${fftw_prefix} TYPE LIB)
endif()
