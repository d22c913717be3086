# Never built here: it gives clang-tidy the consumer's flags.
add_library(packaging_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(packaging_consumer PRIVATE weft::weft)

if(WEFT_INSTALL AND WEFT_BUILD_TOOLS)
  weft_add_pytest(packaging .)
endif()
