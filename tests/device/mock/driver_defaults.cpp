// Every function that driver.cpp leaves out does nothing, and succeeds.

#include "device/cuda/driver.hpp"

#define MOCK_QUOTE(name) #name
#define MOCK_DEFAULT(function)                                       \
  [[gnu::weak]] int mock_##function() __asm__(MOCK_QUOTE(function)); \
  int mock_##function() { return 0; }

WEFT_DRIVER_FUNCTIONS(MOCK_DEFAULT)
