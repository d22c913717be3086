/* Weft for C99. The calls mean what their C++ namesakes do. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include "weft/c/device.h"
#include "weft/c/files.h"
#include "weft/c/plan.h"
#include "weft/c/power_spectrum.h"
#include "weft/c/sparse.h"

#endif
