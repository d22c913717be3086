#include "program/program.hpp"

#include <algorithm>

namespace weft::detail {

Index bytes_read(const Stage& stage) {
  Index count = stage.steps.empty() ? 0 : stage.box.count();
  for (const Move& move : stage.moves) count += move.from.box.count();
  return count * static_cast<Index>(stage.element.bytes);
}

Index bytes_written(const Stage& stage) {
  if (stage.steps.empty()) return bytes_read(stage);
  return stage.result_box().count() * static_cast<Index>(stage.result_element().bytes);
}

bool calls_back(const Stage& stage) {
  return std::ranges::any_of(stage.steps, [](const Step& step) {
    const auto* elementwise = std::get_if<Elementwise>(&step.work);
    return elementwise != nullptr &&
           std::ranges::any_of(elementwise->operations, [](const StageOperation& operation) {
             return std::holds_alternative<Callback>(operation);
           });
  });
}

}  // namespace weft::detail
