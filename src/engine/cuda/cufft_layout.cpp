#include "engine/cuda/cufft_layout.hpp"

#include <algorithm>

namespace weft::detail {
namespace {

/// cuFFT wants each stride to be a multiple of the next.
std::optional<CufftProblem::Side> nested_side(std::span<const Transform> ordered, const End& end) {
  if (end.pieces.size() > 1 || end.pieces.front().first_array >= 0) return std::nullopt;
  const Indices& strides = end.pieces.front().strides;
  CufftProblem::Side side{std::vector<long long>(ordered.size()), strides[ordered.back().axis]};
  for (std::size_t number = 0; number < ordered.size(); ++number) {
    const int axis = ordered[number].axis;
    const Index extent = end.box.extent(axis);
    const Index outer = number == 0 ? extent * strides[axis] : strides[ordered[number - 1].axis];
    if (strides[axis] == 0 || outer % strides[axis] != 0 || outer < extent * strides[axis]) {
      return std::nullopt;
    }
    side.embedding[number] = outer / strides[axis];
    if (number == 0) side.distance = outer;
  }
  return side;
}

}  // namespace

bool fits_one_cufft_call(std::span<const Transform> transforms) {
  return transforms.size() <= 3 && std::ranges::all_of(transforms, [](const Transform& transform) {
           return (transform.kind == Kind::fft || transform.kind == Kind::rfft) &&
                  transform.length > 1 && transform.samples == transform.length &&
                  transform.modes == transform.length && transform.twiddle_axis < 0;
         });
}

std::vector<Transform> cufft_order(std::span<const Transform> transforms, const End& end) {
  const std::vector<int> axes = end.fastest_first();
  std::vector<Transform> ordered(transforms.begin(), transforms.end());
  std::ranges::sort(ordered, {}, [&](const Transform& transform) {
    return std::pair(transform.kind == Kind::rfft,
                     axes.end() - std::ranges::find(axes, transform.axis));
  });
  return ordered;
}

std::optional<CufftProblem> cufft_problem(ElementType precision, std::span<const Transform> ordered,
                                          const End& from, const End& to) {
  const auto input = nested_side(ordered, from);
  const auto output = nested_side(ordered, to);
  if (!input || !output) return std::nullopt;
  const Transform& last = ordered.back();
  CufftProblem problem{precision, last.kind == Kind::rfft, last.direction, {}, 1, *input, *output};
  for (const Transform& transform : ordered) problem.lengths.push_back(transform.length);
  for (const int axis : from.fastest_first()) {
    if (from.box.extent(axis) == 1 || std::ranges::count(ordered, axis, &Transform::axis) > 0) {
      continue;
    }
    const Index in = from.pieces.front().strides[axis];
    const Index out = to.pieces.front().strides[axis];
    if (problem.batch == 1) {
      problem.input.distance = in;
      problem.output.distance = out;
    }
    if (in == 0 || in != problem.batch * problem.input.distance ||
        out != problem.batch * problem.output.distance) {
      return std::nullopt;
    }
    problem.batch *= from.box.extent(axis);
  }
  // With other strides, a real transform may overwrite its input.
  if (problem.real && (input->stride != 1 || output->stride != 1)) return std::nullopt;
  return problem;
}

bool works_in_place(const CufftProblem& problem) {
  const bool forward = problem.direction == Direction::forward;
  CufftProblem::Side physical = forward ? problem.input : problem.output;
  CufftProblem::Side spectral = forward ? problem.output : problem.input;
  if (problem.real) {
    spectral.embedding.back() *= 2;
    spectral.distance *= 2;
  }
  return physical.stride == spectral.stride &&
         (problem.batch == 1 || physical.distance == spectral.distance) &&
         std::equal(physical.embedding.begin() + 1, physical.embedding.end(),
                    spectral.embedding.begin() + 1);
}

}  // namespace weft::detail
