#pragma once

#include <memory>
#include <string>

#include "peer.hpp"

namespace bench {

enum class Kind { complex, complex_inverse, real, real_inverse };

/// A batch of dense transforms, out of place.
struct Problem {
  weft::Indices shape;
  Index batch = 1;
  Kind kind = Kind::complex;
  bool single = true;

  bool real() const { return kind == Kind::real || kind == Kind::real_inverse; }
  bool inverse() const { return kind == Kind::complex_inverse || kind == Kind::real_inverse; }
  /// As in "256^3 real single" or "64 of 100x200 complex inverse double".
  std::string name() const;
  weft::Plan make_plan(weft::Engine engine = weft::Engine::automatic) const;
};

/// A problem with random data, and with room for Weft's result and for cuFFT's. All its work goes
/// to `job_stream()`.
class Case {
 public:
  explicit Case(const Problem& problem);

  std::size_t input_bytes() const { return bytes_of(!problem_.inverse()); }
  std::size_t output_bytes() const { return bytes_of(problem_.inverse()); }

  /// Of the physical array's size.
  void copy() const;
  /// A real inverse destroys the input.
  void run_cufft() const;
  void run(weft::Plan& plan) const;

  /// Runs both on fresh input, and gives the difference of their results. Throws if it is too
  /// large.
  double check(weft::Plan& plan) const;

 private:
  std::size_t bytes_of(bool physical) const;
  void fill_input() const;

  Problem problem_;
  std::shared_ptr<void> input_ = weft::allocate(input_bytes(), weft::Device::gpu);
  std::shared_ptr<void> output_ = weft::allocate(output_bytes(), weft::Device::gpu);
  std::shared_ptr<void> expected_ = weft::allocate(output_bytes(), weft::Device::gpu);
  Cufft cufft_;
};

}  // namespace bench
