# Every installed file finds the others by a relative path, so that the prefix may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS weft EXPORT weft-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET weft_hdf5)
  install(TARGETS weft_hdf5 DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(NOT weft_has_mpi)
  install(TARGETS weft_no_mpi EXPORT weft-targets)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/weft TYPE INCLUDE)
if(TARGET weft_command)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET weft_command PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS weft_command)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package_folder})
configure_package_config_file(cmake/weft-config.cmake.in package/weft-config.cmake
  INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(package/weft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/weft-config.cmake
  ${PROJECT_BINARY_DIR}/package/weft-config-version.cmake DESTINATION ${package_folder})

set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${pkgconfig_folder}
  OUTPUT_VARIABLE pkgconfig_to_prefix)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)
string(JOIN " " mpi_cflags ${mpi_includes} ${mpi_definitions})
string(JOIN " " mpi_libs ${MPI_CXX_LINK_FLAGS} ${MPI_CXX_LIBRARIES})
if(NOT weft_has_mpi)
  set(mpi_cflags "-I\${includedir}/weft/no_mpi")
  set(mpi_libs "")
endif()
configure_file(cmake/weft.pc.in package/weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
