file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/src/files/hdf5/[^/]+$")
# What needs the CUDA headers lives in gpu/ or in a folder named cuda/.
if(NOT CUDAToolkit_FOUND)
  list(FILTER sources EXCLUDE REGEX "/src/(gpu/[a-z]+|[a-z]+/cuda)/[^/]+$")
endif()

# The tests link these objects directly, to reach what the shared library hides.
add_library(weft_objects OBJECT ${sources})
set_target_properties(weft_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(weft_objects PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(weft_objects PUBLIC
  ${weft_mpi} OpenMP::OpenMP_CXX hwy::hwy nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
if(CUDAToolkit_FOUND)
  target_compile_definitions(weft_objects PUBLIC WEFT_HAS_CUDA)
  target_include_directories(weft_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
endif()

# A folder with build rules of its own keeps them in rules.cmake.
file(GLOB rules CONFIGURE_DEPENDS */rules.cmake)
foreach(rule IN LISTS rules)
  include(${rule})
endforeach()

add_library(weft SHARED)
add_library(weft::weft ALIAS weft)
set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_features(weft PUBLIC cxx_std_20)
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(weft PUBLIC ${weft_mpi} PRIVATE $<BUILD_INTERFACE:weft_objects>)
