file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_add_test(cluster SOURCES ${sources} RANKS 2 4)
