#pragma once

// The legacy Fortran names. Every argument comes by reference, and a result is the first.

#include "api/precision.hpp"

#define WEFT_TEXT(name) #name
#define WEFT_TEXT_OF(name) WEFT_TEXT(name)

/// Starts the definition of a subroutine. Compilers append one underscore or two.
#define SUBROUTINE(name, ...)                                     \
  extern "C" void LEGACY_FFTW(name##__)(__VA_ARGS__)              \
      __attribute__((alias(WEFT_TEXT_OF(LEGACY_FFTW(name##_))))); \
  extern "C" void LEGACY_FFTW(name##_)(__VA_ARGS__)

using Integer = const int&;
using Integers = const int*;
