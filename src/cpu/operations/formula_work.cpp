#include "cpu/operations/formula_work.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/memory/reals.hpp"
#include "cpu/operations/formula_machine.hpp"
#include "cpu/operations/shell_kernels.hpp"
#include "program/shell_tally.hpp"

namespace weft::detail::cpu {
namespace {

ElementWork evaluate_work(const Evaluate& formula, const Indices& corner) {
  const FormulaMachine machine(formula, corner);
  return {.name = "formula",
          .output = formula.output,
          .output_fields = formula.output_fields,
          .sheets = [machine](const Sheet& sheet) { machine.run(sheet); },
          .work_bytes = machine.work_bytes()};
}

/// A sheet is summed in a fixed order. Which thread then takes its sums does not matter.
ElementWork shells_work(const SumShells& sum, const Indices& corner) {
  const FormulaMachine machine(sum.terms, corner);
  // A patch of the tables' kernel takes a turn for each shell that it meets.
  const auto has_wide_shells = [&](const auto& squares) {
    return sum.shells <= 4 * std::ssize(squares);
  };
  const bool fits = sum.tables && is_complex(sum.terms.output) &&
                    std::ranges::any_of(sum.tables->squares, has_wide_shells);
  const auto tables = fits ? sum.tables : nullptr;
  const auto add_sheet = [machine, shells = sum.shells, tables](const Sheet& sheet) {
    ShellTally::Share& share = reinterpret_cast<ShellTally*>(sheet.addresses.output)->take();
    ShellSink sink{share.partial.data(), shells};
    if (tables && sheet.rows > 1 && sheet.columns >= ShellTally::lanes &&
        sheet.input.column_stride == 1) {
      add_to_shells(*tables, machine.formula.output, sheet, sink);
    } else {
      machine.run(sheet, &sink);
    }
    for (Index row = 0; row + 1 < std::ssize(machine.results); ++row) {
      for (Index shell = sink.lowest; shell <= sink.highest; ++shell) {
        static_assert(ShellTally::lanes == 8);
        double* lane = sink.partial + (row * shells + shell) * ShellTally::lanes;
        share.sums[(sheet.point[0] + row) * shells + shell].add(
            ((lane[0] + lane[4]) + (lane[2] + lane[6])) +
            ((lane[1] + lane[5]) + (lane[3] + lane[7])));
        std::fill_n(lane, ShellTally::lanes, 0);
      }
    }
    ShellTally::give_back(share);
  };
  return {.name = "sum into shells",
          .output = sum.terms.output,
          .raw = true,
          .output_fields = sum.terms.output_fields,
          .sheets = add_sheet,
          .work_bytes = machine.work_bytes()};
}

/// Thomas' algorithm on the rows of a sheet, several at once, so that their divisions overlap.
template <class Real, class Value>
class LineSolver {
 public:
  LineSolver(const SolveLines& solve, const Indices& corner)
      : solve_(solve), machine_(solve.shift, corner) {}

  Index work_bytes() const {
    return machine_.work_bytes() + std::ssize(solve_.diagonal) * width * Index{sizeof(Real)};
  }

  void operator()(const Sheet& sheet) const {
    for (Index first = 0; first < sheet.rows; first += width) {
      Real shifts[width] = {};
      Sheet starts = sheet;
      if (first > 0) starts.point[sheet.row_axis] += first;
      starts.rows = std::min(width, sheet.rows - first);
      starts.columns = 1;
      starts.output = {reinterpret_cast<std::byte*>(shifts), 1, 1};
      machine_.run(starts);
      solve(sheet, first, starts.rows, shifts);
    }
  }

 private:
  static constexpr Index width = 8;

  void solve(const Sheet& sheet, Index first, Index lines, const Real* shifts) const {
    const auto at = [&](const SheetMemory& memory, Index line, Index j) -> Value& {
      return reinterpret_cast<Value*>(
          memory.data)[(first + line) * memory.row_stride + j * memory.column_stride];
    };
    const Index n = sheet.columns;
    const auto tolerance = static_cast<Real>(solve_.tolerance(element_type_of<Real>));
    auto* ratios = reinterpret_cast<Real*>(sheet.work + machine_.work_bytes());
    Real ratio[width] = {};
    Value before[width] = {};
    for (Index j = 0; j < n; ++j) {
      const auto lower = static_cast<Real>(solve_.lower[j]);
      const auto diagonal = static_cast<Real>(solve_.diagonal[j]);
      const auto upper = static_cast<Real>(solve_.upper[j]);
      Real inverse[width];
      for (Index line = 0; line < width; ++line) {
        inverse[line] = 1 / (diagonal + shifts[line] - lower * ratio[line]);
        ratio[line] = upper * inverse[line];
      }
      std::copy_n(ratio, width, ratios + j * width);
      for (Index line = 0; line < lines; ++line) {
        const bool singular = j == n - 1 && (std::isinf(inverse[line]) ||
                                             std::abs(lower * inverse[line]) * tolerance >= 1);
        before[line] =
            singular ? Value() : (at(sheet.input, line, j) - lower * before[line]) * inverse[line];
        at(sheet.output, line, j) = before[line];
      }
    }
    for (Index j = n - 2; j >= 0; --j) {
      for (Index line = 0; line < lines; ++line) {
        before[line] = at(sheet.output, line, j) -= ratios[j * width + line] * before[line];
      }
    }
  }

  SolveLines solve_;
  FormulaMachine machine_;
};

template <class Solver>
ElementWork solve_work(const Solver& solver, int axis, Element element) {
  return {.name = "tridiagonal solve",
          .output = element,
          .line_axis = axis - 1,
          .sheets = solver,
          .work_bytes = solver.work_bytes()};
}

}  // namespace

ElementWork make_formula_work(const StageOperation& operation, const Indices& corner,
                              Element element) {
  if (const auto* sum = std::get_if<SumShells>(&operation)) return shells_work(*sum, corner);
  const auto* solve = std::get_if<SolveLines>(&operation);
  if (solve == nullptr) return evaluate_work(std::get<Evaluate>(operation), corner);
  return with_real(real_type(element.type), [&]<class Real>(Real) {
    return is_complex(element.type)
               ? solve_work(LineSolver<Real, std::complex<Real>>(*solve, corner), solve->axis,
                            element)
               : solve_work(LineSolver<Real, Real>(*solve, corner), solve->axis, element);
  });
}

}  // namespace weft::detail::cpu
