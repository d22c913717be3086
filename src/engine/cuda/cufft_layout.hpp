#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/cuda/cufft.hpp"
#include "gpu/stage/section.hpp"

namespace weft::detail {

/// Whether these are at most three Fourier transforms, with nothing that cuFFT lacks but a scale.
bool fits_one_cufft_call(std::span<const Transform> transforms);

/// The transforms from the slowest axis of `end` to the fastest, but with a halved one last.
std::vector<Transform> cufft_order(std::span<const Transform> transforms, const End& end);

/// One call from `from` to `to`, if cuFFT can describe both.
std::optional<CufftProblem> cufft_problem(ElementType precision, std::span<const Transform> ordered,
                                          const End& from, const End& to);

/// Whether that call is right when both ends start at one address.
bool works_in_place(const CufftProblem& problem);

}  // namespace weft::detail
