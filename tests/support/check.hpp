#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "support/oracle.hpp"
#include "weft/plan_base.hpp"

namespace weft::test {

/// The host, or the GPU if `WEFT_TEST_DEVICE` says so.
Device test_device();

/// `options` on the test device, which is then required.
Options on_test_device(Options options = {});

/// An array of any real or complex type on the test device, between guards. All else is NaN.
class TestArray {
 public:
  /// It starts `shift` reals after an aligned address.
  TestArray(ElementType type, std::size_t bytes, int shift = 0);

  void* data() const;
  Buffer buffer() const;

  /// The batch is the first axis of `field`, and `origin` the index of its first point.
  void write(const Field& field, const Layout& layout, const Indices& origin = {},
             std::optional<ElementType> other_type = {});
  /// This rank's part of the sum of squared differences.
  long double squared_error(const Field& field, const Layout& layout, ElementType type,
                            const Indices& origin = {}) const;
  /// With the guards.
  std::vector<char> contents() const;
  bool guards_intact() const;

 private:
  ElementType type_;
  std::size_t bytes_;
  std::size_t before_;
  std::shared_ptr<void> memory_;
};

/// Collective. The relative L2 error, from each rank's part of the squared error.
double relative_error(long double squared_error, const Field& expected);

/// The promised bound on it.
double error_bound(ElementType type, const Indices& shape);

}  // namespace weft::test
