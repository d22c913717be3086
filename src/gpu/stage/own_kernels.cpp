#include "gpu/stage/own_kernels.hpp"

#include <algorithm>

#include "gpu/codegen/formula_code.hpp"
#include "gpu/codegen/shell_code.hpp"

namespace weft::detail {
namespace {

bool is_transform(const Step& step) { return std::holds_alternative<Transform>(step.work); }

struct Splitter {
  Sequence& sequence;
  const OwnKernels& kernels;
  /// The steps that have no kernel yet, and what they start from.
  Stage pending;

  void write_to(const std::vector<Piece>& pieces) {
    if (pending.steps.empty()) {
      pending.steps.push_back({Elementwise{Position::middle}, pending.box, pending.element});
    }
    pending.destinations = pieces;
    kernels.add_section(section_of(pending));
  }

  /// The axis `slowest` lies outermost, and the others as they do in the source.
  End write_to_scratch(int slowest) {
    std::vector<int> axes = End{pending.box, pending.element, pending.sources}.fastest_first();
    std::stable_partition(axes.begin(), axes.end(), [&](int axis) { return axis != slowest; });
    End end = sequence.reserve(pending.result_box(), pending.result_element(), axes);
    write_to(end.pieces);
    pending = {pending.precision, end.box, end.element, end.pieces};
    return end;
  }

  void sum_shells(Step step) {
    auto& operations = std::get<Elementwise>(step.work).operations;
    const SumShells sum = std::get<SumShells>(operations.back());
    operations.pop_back();
    if (sum.terms_of_power) {
      operations.emplace_back(SquaredMagnitude{});
      step.element = pending.precision;
    }
    if (sum_in_tiles(sum, step)) return;
    pending.steps.push_back(step);
    const End elements = write_to_scratch(0);
    const ShellShape shape = shell_shape(sum, step.box);
    const End partials = reserve_partials(shape, elements);
    kernels.add_kernel(shell_kernel(sum, elements, partials));
    kernels.add_kernel(shell_total_kernel(shape, step.box, partials));
    sequence.explain("shells are summed in a kernel of their own");
  }

  /// Whether the kernel of the last transform can take the sums. It then has that axis alone.
  bool sum_in_tiles(const SumShells& sum, const Step& store) {
    std::vector<Step>& steps = pending.steps;
    if (kernels.gpu == nullptr || std::ranges::none_of(steps, is_transform)) return false;
    const bool planes = std::ranges::count_if(steps, is_transform) > 1;
    const std::vector<int> axes =
        End{pending.box, pending.element, pending.sources}.fastest_first();
    Stage last = pending;
    if (planes) {
      const Step& first = steps[steps.size() - 2];
      const End between = Sequence().reserve(first.box, first.element, axes);
      last = {pending.precision, between.box, between.element, between.pieces, {steps.back()}};
    }
    last.steps.push_back(store);
    // Nothing is written, but the tile is chosen as if the modes were.
    last.destinations = Sequence().reserve(store.box, store.element, axes).pieces;
    Section section = section_of(last);
    section.destination.element = steps.back().element;
    const auto shape = choose_shell_tile(sum, section, *kernels.gpu, kernels.variant);
    if (!shape) return false;
    if (planes) {
      steps.pop_back();
      section.source = sequence.reserve(last.box, last.element, axes);
      write_to(section.source.pieces);
    }
    const End partials = reserve_partials(shape->sums, section.source);
    kernels.add_kernel(shell_tile_kernel(sum, section, *shape, partials));
    kernels.add_kernel(shell_total_kernel(shape->sums, store.box, partials));
    return true;
  }

  End reserve_partials(const ShellShape& shape, const End& elements) const {
    Indices extents = Indices::filled(elements.box.dimensions(), 1);
    extents[extents.size() - 1] = shape.partial_sums();
    return sequence.reserve(Box::of_shape(extents), ElementType::float64, elements.fastest_first());
  }

  /// Operations beside a solve get a kernel without transforms, where they may mix fields.
  void solve_lines(const Step& step) {
    const auto& work = std::get<Elementwise>(step.work);
    Elementwise others{work.position, {}, work.origin, work.corner};
    Box box = pending.result_box();
    const auto add_others = [&](Element element, int axis) {
      if (others.operations.empty()) return;
      if (!pending.steps.empty()) write_to_scratch(axis);
      pending.steps.push_back({others, box, element});
      others.operations.clear();
    };
    for (const StageOperation& operation : work.operations) {
      const auto* solve = std::get_if<SolveLines>(&operation);
      if (solve == nullptr) {
        others.operations.push_back(operation);
        if (const int fields = fields_from(operation)) box.upper[0] = box.lower[0] + fields;
        continue;
      }
      add_others(solve->type, solve->axis);
      const End lines = write_to_scratch(solve->axis);
      const End ratios = sequence.reserve(box, pending.precision, lines.fastest_first());
      kernels.add_kernel(tridiagonal_kernel(*solve, work.corner, lines, ratios));
    }
    add_others(step.element, 0);
    if (!pending.steps.empty()) write_to_scratch(0);
    sequence.explain("lines are solved in a kernel of their own");
  }
};

template <class Wanted>
bool has(const Step& step) {
  const auto* work = std::get_if<Elementwise>(&step.work);
  return work != nullptr && std::ranges::any_of(work->operations, [](const StageOperation& each) {
           return std::holds_alternative<Wanted>(each);
         });
}

}  // namespace

void split_at_own_kernels(const Stage& stage, Sequence& sequence, const OwnKernels& kernels) {
  Splitter splitter{sequence, kernels,
                    Stage{stage.precision, stage.box, stage.element, stage.sources}};
  for (const Step& step : stage.steps) {
    if (has<SumShells>(step)) return splitter.sum_shells(step);
    has<SolveLines>(step) ? splitter.solve_lines(step) : splitter.pending.steps.push_back(step);
  }
  splitter.write_to(stage.destinations);
}

}  // namespace weft::detail
