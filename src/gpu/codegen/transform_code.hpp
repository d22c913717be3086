#pragma once

#include <string>
#include <vector>

#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/shapes/radices.hpp"
#include "program/kind_reduction.hpp"

namespace weft::detail {

/// A transform as the complex FFT at its heart. See kernels/fourier_kinds.cuh.
struct CoreFft {
  Transform transform;
  ElementType input_type = ElementType::opaque;
  ElementType output_type = ElementType::opaque;
  /// The stored points on each side.
  Index inputs = 0;
  Index outputs = 0;
  /// Of a cosine or sine kind, at its full length.
  std::optional<KindReduction> reduction{};
  /// Of the sequence whose spectrum is taken, and of the complex FFT.
  Index period = 0;
  Index size = 0;
  int sign = -1;
  /// Its results are used in pairs, by `items` threads.
  bool paired = false;
  Index items = 0;
  /// What a tile does of it.
  Level level{};

  bool whole() const { return level.sublines() == 1; }
  bool gives_pairs() const { return paired && level.leaves; }
  /// The most values that one result of the FFT, or one pair, gives.
  Index puts() const { return (size != period ? 2 : 1) * (reduction && paired ? 2 : 1); }
  bool odd_real() const { return transform.kind == Kind::rfft && transform.length % 2 == 1; }
  bool reads_twice() const {
    return transform.kind != Kind::fft && !odd_real() && !paired && level.enters;
  }
  /// Of the whole FFT, and of the one in a tile.
  UsedPoints used() const {
    const Index half = odd_real() ? size / 2 + 1 : size;
    return sign < 0 ? UsedPoints{size, half} : UsedPoints{half, size};
  }
  UsedPoints used_in_tile() const {
    return whole() ? used() : UsedPoints{level.radix, level.radix};
  }

  /// The quarter steps by which a cosine or sine kind's results are shifted, or else -1.
  Index shift() const { return reduction ? reduction->out.shift() : -1; }
  /// The axis, if real neighbours on that side make one complex value, or else -1.
  int input_pair_axis() const { return packs(Direction::forward) ? transform.axis : -1; }
  int output_pair_axis() const { return packs(Direction::backward) ? transform.axis : -1; }

 private:
  bool packs(Direction direction) const {
    return transform.kind == Kind::rfft && transform.direction == direction && size != period;
  }
};

/// One for each transform of the section.
std::vector<CoreFft> cores_of(const Section& section);

/// Whether the first transform asks twice for inputs that come through a callback.
bool repeats_callback(const Section& section);

/// Defines the struct `name` that kernels/ends.cuh and the kinds take, on lines of `box`, with any
/// further `members`. Without `tables`, the kernel computes its roots.
void define_transform(KernelBuilder& builder, const std::string& name, const CoreFft& core,
                      const Box& box, bool tables, const std::string& members = "");

}  // namespace weft::detail
