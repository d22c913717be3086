#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

// Transforms by direct sums in long double. They share no code with the library.

namespace weft::test {

using Exact = std::complex<long double>;

/// A whole row-major array.
struct Field {
  Indices shape;
  std::vector<Exact> values;

  Exact& operator[](const Indices& point);
  const Exact& operator[](const Indices& point) const;
};

/// Values in [-1, 1) that a float holds exactly, the same on every rank.
Field random_field(const Indices& shape, bool complex, std::uint64_t seed);

/// One axis of a transform. `samples` and `modes` of 0 stand for `length`.
struct AxisTransform {
  Kind kind = Kind::fft;
  Index length = 0;
  Index samples = 0;
  Index modes = 0;
};

Field transform_axis(const Field& field, int axis, const AxisTransform& transform,
                     Direction direction, Norm norm = Norm::none);

/// All axes, with the halved one first on the way forward and last on the way back.
Field transform_field(Field field, const std::vector<AxisTransform>& axes, Direction direction,
                      Norm norm = Norm::none);

/// A field and its unnormalised Fourier transform along all axes but the first.
struct FourierPair {
  Field field;
  Field spectrum;
};

/// A random wave and a random spike in each entry, whose transform has a closed form at any size.
/// With a `halved` axis the field is real; give -1 for none.
FourierPair waves_and_spikes(const Indices& shape, int halved, std::uint64_t seed);

}  // namespace weft::test
