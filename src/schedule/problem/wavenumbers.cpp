#include "schedule/problem/wavenumbers.hpp"

#include <algorithm>

namespace weft::detail {

Term periods_at(const Axis& axis, Term index) {
  const auto modes = static_cast<double>(axis.modes);
  switch (axis.kind) {
    case Kind::none:
    case Kind::rfft:
    case Kind::hc2r:
      return index;
    case Kind::r2hc:
      return apply(Op::minimum, index, static_cast<double>(axis.length) - index);
    case Kind::fft:
    case Kind::dht:
      return select(less(index, modes / 2), index, index - modes);
    case Kind::dct1:
    case Kind::dct2:
      return index * 0.5;
    case Kind::dst1:
    case Kind::dst2:
      return (index + 1) * 0.5;
    default:
      return (index + 0.5) * 0.5;
  }
}

Term weight_at(const Axis& axis, Term index) {
  if (axis.kind != Kind::rfft) return 1;
  return 2 - equal(index, 0) - equal(index, static_cast<double>(axis.length) / 2);
}

bool is_centred(const Problem& problem) {
  const auto centres = [](const std::vector<Operation>& list) {
    return std::ranges::any_of(list,
                               [](auto& each) { return std::holds_alternative<Centre>(each); });
  };
  return centres(problem.options.forward.load) || centres(problem.options.backward.store);
}

}  // namespace weft::detail
