#pragma once

#include "formula/builder.hpp"
#include "schedule/problem/problem.hpp"

namespace weft::detail {

/// The periods in the domain of the mode at an internal index.
Term periods_at(const Axis& axis, Term index);
inline double periods_of(const Axis& axis, Index index) {
  return periods_at(axis, static_cast<double>(index)).value;
}

/// How many modes of the full spectrum it stands for.
Term weight_at(const Axis& axis, Term index);
inline double weight_of(const Axis& axis, Index index) {
  return weight_at(axis, static_cast<double>(index)).value;
}

/// Whether a `Centre` has moved the modes from where `periods_at` has them.
bool is_centred(const Problem& problem);

}  // namespace weft::detail
