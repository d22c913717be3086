#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cpu/operations/sheet.hpp"
#include "program/stage.hpp"

namespace weft::detail::cpu {

/// One operation, ready-made or the user's, as a function over runs or sheets.
struct ElementWork {
  std::string name;
  std::function<void(const Run&)> function;
  Element output;
  /// As in `Callback`.
  bool raw = false;
  int output_fields = 0;
  std::optional<int> line_axis{};
  void* user_data = nullptr;
  /// The batch entries that make one of the output.
  Index group = 1;
  bool sums = false;
  /// Takes the place of `function`, and has `work_bytes` to itself.
  std::function<void(const Sheet&)> sheets{};
  Index work_bytes = 0;
};

/// `box` and `element` are what reaches the operation.
ElementWork make_element_work(const StageOperation& operation, const Elementwise& step,
                              const Box& box, Element element, ElementType precision);

/// Leaves the elements as they are.
ElementWork make_copy_work(Element element);

}  // namespace weft::detail::cpu
