find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(weft_python NB_DOMAIN weft NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(weft_python PRIVATE weft::weft)
if(TARGET weft_hdf5)
  add_dependencies(weft_python weft_hdf5)
endif()
target_compile_definitions(weft_python PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

# With build/python on PYTHONPATH, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/weft)
set_target_properties(weft_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/weft weft/*)
list(REMOVE_ITEM modules __pycache__)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/weft/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)

if(SKBUILD)
  # A wheel holds no symbolic links, so each name of the library is a copy. This saves one.
  set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
  set_property(TARGET weft_python PROPERTY INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS weft_python DESTINATION .)
endif()
