#pragma once

#include <random>
#include <vector>

#include "support/check.hpp"

namespace weft::test {

/// A seeded transform with random options. All ranks draw the same numbers.
class RandomProblem {
 public:
  /// `general` adds all kinds, padding, boxes and strides to plain Fourier transforms. A `large`
  /// problem has lines or arrays that exceed the caches.
  RandomProblem(unsigned seed, bool general, bool large = false);

  Index draw(Index least, Index most) {
    return least + static_cast<Index>(engine_() % (most - least + 1));
  }
  bool chance(int one_in) { return draw(1, one_in) == 1; }

  Field forward(const Field& field) const;
  Field backward(const Field& field) const;
  /// With the batch first.
  Indices physical_shape() const;
  Indices spectral_shape() const;
  ElementType spectral_type() const;

  Indices shape;
  ElementType type;
  Options options;

 private:
  void draw_large_shape(bool one_line);
  void draw_kinds(bool general);
  void draw_grid();
  void draw_placement(Placement& placement, const Indices& extents, bool general);
  Box draw_tiling(const Box& box, int first_rank, int ranks);

  std::mt19937 engine_;
  std::vector<AxisTransform> axes_;
};

}  // namespace weft::test
