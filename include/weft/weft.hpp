#pragma once

#include "weft/convolution.hpp"
#include "weft/plan.hpp"
