include(generic/generate.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.f90)
add_library(weft_fortran SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/arrays.f90 handles.c
  sections.c)
add_library(weft::fortran ALIAS weft_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(weft_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} C_VISIBILITY_PRESET hidden
  INSTALL_RPATH "$ORIGIN")
target_include_directories(weft_fortran PUBLIC
  $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weft/fortran>)
target_link_libraries(weft_fortran PUBLIC weft)
# These only pass arguments on, and optimising hundreds of them takes long.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/arrays.f90 PROPERTIES COMPILE_OPTIONS -O0)
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  target_compile_options(weft_fortran PRIVATE "$<$<COMPILE_LANGUAGE:Fortran>:-std=f2008;-frecursive>")
endif()

if(WEFT_INSTALL)
  install(TARGETS weft_fortran EXPORT weft-targets)
  install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft/fortran)
  file(RELATIVE_PATH pkgconfig_to_include
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(weft-fortran.pc.in weft-fortran.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weft-fortran.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
