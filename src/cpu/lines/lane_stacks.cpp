// Bundles of few lines, such as the columns of small planes, would leave many lanes empty and spend
// most of their time between the kernels. So a tile takes the same lines of many bundles.

#include "cpu/fft/half_groups.hpp"
#include "cpu/lines/lane_method.hpp"

namespace weft::detail::cpu {
namespace {

/// One side of some bundles of a stack.
struct StackSide {
  const Address* rows;
  Address first;
  Index stride;
  bool prefetch;

  /// A group for each bundle, `start` bytes into its rows.
  Rows whole_groups(Index bundles, Index start, Index gap) const {
    return {.rows = rows,
            .offset = first + start,
            .last_offset = first + start + (bundles - 1) * stride,
            .group_stride = stride,
            .lead_bytes = stride,
            .prefetch = prefetch,
            .gap = gap,
            .last_gap = gap};
  }

  /// A group for each two bundles, with the first half group of both.
  Rows shared_groups(Index bundles, Index half_bytes) const {
    return {.rows = rows,
            .offset = first,
            .last_offset = first + (bundles - 1) / 2 * 2 * stride,
            .group_stride = 2 * stride,
            .lead_bytes = 2 * stride,
            .prefetch = prefetch,
            .gap = stride - half_bytes,
            .last_gap = (bundles % 2 == 0 ? stride : 0) - half_bytes};
  }
};

}  // namespace

bool LaneMethod::run_stack(const Bundle& bundle, const Stack& stack, std::byte* work,
                           Lookahead& ahead) const {
  constexpr Index most_groups = 8;
  const Index element = 2 * kernels_.real_bytes;
  const auto suits = [&](const BundleSide& side, const Address* table, Index stride) {
    return table != nullptr && !side.far && stride > 0 && side.side_by_side(element);
  };
  if (bundle.stream || kernels_.lanes < 2 || 2 * bundle.lines < kernels_.lanes ||
      bundle.lines > most_groups * kernels_.lanes ||
      !suits(bundle.input, tables_.fixed_input(), stack.input_stride) ||
      !suits(bundle.output, tables_.fixed_output(), stack.output_stride)) {
    return false;
  }
  const HalfGroups halves(bundle.lines, kernels_);
  StackSide from{tables_.fixed_input(), address_of(bundle.input.segments.front().data),
                 stack.input_stride, false};
  StackSide to{tables_.fixed_output(), address_of(bundle.output.segments.front().data),
               stack.output_stride, !bundle.in_place()};
  const auto run_groups = [&](Index groups, const Rows& read, const Rows& written) {
    program_.run({work, program_.group_bytes(), groups, groups * kernels_.lanes}, read, written,
                 false, ahead);
  };
  const Index step = round_up(shape_.groups, 2);
  for (Index done = 0; done < stack.count; done += step) {
    const Index count = std::min(step, stack.count - done);
    if (halves.odd) {
      run_groups(ceil_div(count, 2), from.shared_groups(count, halves.half_bytes),
                 to.shared_groups(count, halves.half_bytes));
    }
    for (Index pair = 0; pair < halves.pairs; ++pair) {
      const Index start = halves.start_of(pair);
      const Index gap = pair + 1 == halves.pairs ? -halves.overlap : 0;
      run_groups(count, from.whole_groups(count, start, gap), to.whole_groups(count, start, gap));
    }
    from.first += step * from.stride;
    to.first += step * to.stride;
  }
  return true;
}

}  // namespace weft::detail::cpu
