file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weft_add_test(misuse SOURCES ${sources} RANKS 1 2 4)
