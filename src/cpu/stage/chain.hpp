#pragma once

#include <variant>
#include <vector>

#include "cpu/operations/element_pass.hpp"

namespace weft::detail::cpu {

struct ElementLink {
  ElementWork work;
  CallerArray array;
};

/// One pass of a stage, before it is told where its data lies.
struct ChainLink {
  std::variant<Transform, ElementLink> work;
  /// The axes that it must see whole.
  AxisSet whole;
  /// What it leaves.
  Box box;
  Element element;
};

/// A link for each transform and each operation.
std::vector<ChainLink> make_chain(const Stage& stage);

}  // namespace weft::detail::cpu
