#pragma once

#include "weft/convolution.hpp"
#include "weft/device.hpp"
#include "weft/files.hpp"
#include "weft/halo.hpp"
#include "weft/operations.hpp"
#include "weft/plan.hpp"
#include "weft/power_spectrum.hpp"
#include "weft/redistribution.hpp"
#include "weft/sparse.hpp"
