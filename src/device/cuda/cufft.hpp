#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

/// Loads cuFFT, once. Says why it cannot be used, or nothing.
std::optional<std::string> cufft_obstacle();

/// A batch of transforms of one to three axes, in cuFFT's terms.
struct CufftProblem {
  struct Side {
    std::vector<long long> embedding;
    long long stride = 1;
    long long distance = 1;
  };

  /// `float32` or `float64`.
  ElementType precision = ElementType::float64;
  /// The last axis is halved.
  bool real = false;
  Direction direction = Direction::forward;
  std::vector<long long> lengths;
  long long batch = 1;
  Side input;
  Side output;
};

/// A plan on the current GPU, without a work area of its own.
class CufftPlan {
 public:
  explicit CufftPlan(CufftProblem problem);
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan();

  std::size_t work_bytes() const { return work_bytes_; }
  void execute(void* input, void* output, void* work, Stream stream);

 private:
  int handle_ = 0;
  int gpu_;
  int sign_;
  std::size_t work_bytes_ = 0;
};

}  // namespace weft::detail
