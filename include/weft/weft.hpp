#pragma once

#include "weft/convolution.hpp"
#include "weft/device.hpp"
#include "weft/plan.hpp"
