#include "cpu/fft/radices.hpp"
#include "cpu/lines/lane_method.hpp"

namespace weft::detail::cpu {
namespace {

/// Whether a group of this length fits a cache. Bluestein's algorithm takes four times the room.
bool fits_lanes(Index length) { return length <= (is_smooth(length) ? 1 << 14 : 1 << 12); }

}  // namespace

std::unique_ptr<CoreFft> make_own_fft(const CoreSpec& spec) {
  const Kernels& kernels = kernels_for(spec.precision);
  if (can_deal(spec.length, kernels)) return make_dealt_fft(spec);
  const Index rows = balanced_factor(spec.length);
  if (is_smooth(spec.length) || (rows >= kernels.lanes && fits_lanes(spec.length / rows))) {
    return make_four_step_fft(spec, rows);
  }
  return make_chirp_fft(spec);
}

std::unique_ptr<LineMethod> make_own_method(const LineUse& use) {
  const Kernels& kernels = kernels_for(use.precision);
  const Transform& transform = use.transform;
  const Index core = make_recipe(transform).core;
  const bool dealt = can_deal(core, kernels);
  const bool lanes_idle = 2 * use.lines <= kernels.lanes && (dealt || core >= 256);
  // Dealing saves a transposition and cache, but a real transform then untangles more slowly.
  const bool real = transform.kind == Kind::rfft && transform.length % 2 == 0;
  const bool worth_dealing = transform.kind == Kind::fft ? core >= 64 : real && core >= 512;
  if (!fits_lanes(core) || lanes_idle ||
      (dealt && worth_dealing && use.contiguous() && transform.twiddle_axis < 0)) {
    return make_whole_line_method(use, make_own_fft);
  }
  return std::make_unique<LaneMethod>(use);
}

}  // namespace weft::detail::cpu
