#include "cpu/stage/chain.hpp"

namespace weft::detail::cpu {
namespace {

CallerArray caller_array(const Stage& stage, const Elementwise& step, const Box& box) {
  CallerArray array{step.position, step.origin, step.corner, std::nullopt, 1, box.lower[0]};
  if (array.origin.empty()) array.origin = Indices::filled(box.dimensions() - 1, 0);
  if (step.position == Position::load) array.side = Side{stage.box, stage.element, stage.sources};
  if (step.position == Position::store) {
    const Step& last = stage.steps.back();
    array.side = Side{last.box, last.element, stage.destinations};
    if (step.operations.empty()) return array;
    if (const auto* sum = std::get_if<SumBatch>(&step.operations.back())) array.group = sum->group;
  }
  return array;
}

ChainLink copy_link(const Box& box, Element element) {
  const CallerArray array{.origin = Indices::filled(box.dimensions() - 1, 0)};
  return {ElementLink{make_copy_work(element), array}, {}, box, element};
}

bool needs_scratch(const ChainLink& link, const std::vector<Piece>& pieces) {
  const auto* element = std::get_if<ElementLink>(&link.work);
  if (element == nullptr || link.whole.none()) return false;
  // A formula takes fields wherever they lie in one array.
  const bool one_array = pieces.size() == 1 && pieces.front().first_array < 0;
  return !element->work.sheets || element->work.line_axis || !one_array;
}

}  // namespace

std::vector<ChainLink> make_chain(const Stage& stage) {
  std::vector<ChainLink> chain;
  Box box = stage.box;
  Element element = stage.element;
  for (const Step& step : stage.steps) {
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      chain.push_back({*transform, AxisSet().set(transform->axis), step.box, step.element});
    } else {
      const auto& elementwise = std::get<Elementwise>(step.work);
      const CallerArray array = caller_array(stage, elementwise, box);
      for (const StageOperation& operation : elementwise.operations) {
        ElementWork work = make_element_work(operation, elementwise, box, element, stage.precision);
        AxisSet whole;
        if (work.line_axis) whole.set(*work.line_axis + 1);
        if (work.output_fields > 0) {
          whole.set(0);
          box.upper[0] = box.lower[0] + work.output_fields;
        }
        if (work.sums) box = step.box;
        element = work.output;
        chain.push_back({ElementLink{std::move(work), array}, whole, box, element});
      }
    }
    box = step.box;
    element = step.element;
  }
  // The stage's pieces may cut the lines or fields that a callback must see as one run.
  if (chain.empty() || needs_scratch(chain.front(), stage.sources)) {
    chain.insert(chain.begin(), copy_link(stage.box, stage.element));
  }
  if (needs_scratch(chain.back(), stage.destinations) &&
      !std::get<ElementLink>(chain.back().work).work.raw)
    chain.push_back(copy_link(box, element));
  return chain;
}

}  // namespace weft::detail::cpu
