#include <algorithm>
#include <limits>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/memory/lookahead.hpp"
#include "cpu/operations/formula_machine.hpp"
#include "program/shell_tally.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operations/formula_kernels.cpp"
#include <hwy/foreach_target.h>
// Only after the line above.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Runs a machine that computes in `T`. A chunk lies row by row in each register.
template <class T>
class Interpreter {
 public:
  Interpreter(const FormulaMachine& machine, const Sheet& sheet)
      : machine_(machine), sheet_(sheet) {}

  void run(ShellSink* sink) {
    const unsigned next_rows =
        Instruction::on_every_point | (sheet_.row_axis >= 0 ? 1U << sheet_.row_axis : 0);
    const unsigned next_columns = next_rows | 1U << sheet_.column_axis;
    const Index width = std::min(sheet_.columns, machine_.chunk);
    const Index height = machine_.chunk / width;
    for (column_ = 0; column_ < sheet_.columns; column_ += width) {
      for (row_ = 0; row_ < sheet_.rows; row_ += height) {
        columns_ = std::min(width, sheet_.columns - column_);
        rows_ = std::min(height, sheet_.rows - row_);
        const unsigned changed = row_ > 0 ? next_rows : next_columns;
        const Index share = list_next_chunk(sink == nullptr);
        for (const Instruction& instruction : machine_.instructions) {
          if (row_ + column_ == 0 || (instruction.depends & changed) != 0) execute(instruction);
          if (share > 0) prefetch(share);
        }
        sink != nullptr ? add_to(*sink) : store_results();
      }
    }
  }

 private:
  using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
  using Vector = hn::Vec<Tag>;
  static constexpr Index lanes = hn::MaxLanes(Tag());

  T* reg(int number) const {
    return reinterpret_cast<T*>(sheet_.work + number * machine_.register_bytes);
  }

  template <class Function>
  HWY_INLINE void each(const Instruction& instruction, Function function) const {
    const auto [a, b, c] = instruction.node.operands;
    const T* first = reg(a);
    const T* second = reg(std::max(b, 0));
    const T* third = reg(std::max(c, 0));
    T* target = reg(instruction.target);
    const Index count = rows_ * columns_;
#pragma GCC unroll 4
    for (Index i = 0; i < count; i += lanes) {
      hn::Store(function(hn::Load(Tag(), first + i), hn::Load(Tag(), second + i),
                         hn::Load(Tag(), third + i)),
                Tag(), target + i);
    }
  }

  void each_alone(const Instruction& instruction, Index first, Index end) const {
    const Node& node = instruction.node;
    const T* a = reg(node.operands[0]);
    const T* b = node.operands[1] >= 0 ? reg(node.operands[1]) : a;
    T* target = reg(instruction.target);
    for (Index i = first; i < std::min(end, rows_ * columns_); ++i) {
      target[i] = static_cast<T>(compute(node.op, a[i], b[i], 0));
    }
  }

  /// Highway's functions hold only within a range.
  template <class Function>
  HWY_INLINE void each_within(const Instruction& instruction, T least, T most,
                              Function function) const {
    const T* operand = reg(instruction.node.operands[0]);
    for (Index i = 0; i < rows_ * columns_; i += lanes) {
      const Vector x = hn::Load(Tag(), operand + i);
      if (hn::AllTrue(Tag(), hn::And(hn::Ge(x, splat(least)), hn::Le(x, splat(most))))) {
        hn::Store(function(x), Tag(), reg(instruction.target) + i);
      } else {
        each_alone(instruction, i, i + lanes);
      }
    }
  }

  static HWY_INLINE Vector splat(double value) { return hn::Set(Tag(), static_cast<T>(value)); }
  static HWY_INLINE Vector truth(hn::Mask<Tag> mask) { return hn::IfThenElseZero(mask, splat(1)); }

#define WEFT_EACH(expression)                                                          \
  each(instruction, [](Vector a, [[maybe_unused]] Vector b, [[maybe_unused]] Vector c) \
                        HWY_ATTR { return expression; })
#define WEFT_WITHIN(function, least, most) \
  each_within(instruction, least, most, [](Vector a) HWY_ATTR { return hn::function(Tag(), a); })

  void execute(const Instruction& instruction) const {
    using Limits = std::numeric_limits<T>;
    const Node& node = instruction.node;
    switch (node.op) {
      case Op::constant:
        return fill(instruction, node.value, 0, 0);
      case Op::scalar: {
        const std::complex<double> value = sheet_.addresses.variables[node.slot].value;
        return fill(instruction, node.part == 0 ? value.real() : value.imag(), 0, 0);
      }
      case Op::index: {
        const int across = node.slot == sheet_.column_axis ? 1 : 0;
        const int down = node.slot == sheet_.row_axis ? 1 : 0;
        return fill(instruction, sheet_.point[node.slot] + across * column_ + down * row_, across,
                    down);
      }
      case Op::input:
      case Op::array:
        return real_type(node.type) == ElementType::float32 ? load<float>(instruction)
                                                            : load<double>(instruction);
      case Op::add:
        if (instruction.product >= 0) return WEFT_EACH(hn::Add(hn::Mul(a, b), c));
        return WEFT_EACH(hn::Add(a, b));
      case Op::subtract:
        if (instruction.product == 0) return WEFT_EACH(hn::Sub(hn::Mul(a, b), c));
        if (instruction.product == 1) return WEFT_EACH(hn::Sub(c, hn::Mul(a, b)));
        return WEFT_EACH(hn::Sub(a, b));
      case Op::multiply:
        return WEFT_EACH(hn::Mul(a, b));
      case Op::divide:
        return WEFT_EACH(hn::Div(a, b));
      case Op::minimum:
        return WEFT_EACH(hn::IfThenElse(hn::Lt(a, b), a, b));
      case Op::maximum:
        return WEFT_EACH(hn::IfThenElse(hn::Gt(a, b), a, b));
      case Op::less:
        return WEFT_EACH(truth(hn::Lt(a, b)));
      case Op::less_equal:
        return WEFT_EACH(truth(hn::Le(a, b)));
      case Op::equal:
        return WEFT_EACH(truth(hn::Eq(a, b)));
      case Op::select:
        return WEFT_EACH(hn::IfThenElse(hn::Eq(a, splat(0)), c, b));
      case Op::negate:
        return WEFT_EACH(hn::Neg(a));
      case Op::fabs:
        return WEFT_EACH(hn::Abs(a));
      case Op::sqrt:
        return WEFT_EACH(hn::Sqrt(a));
      case Op::floor:
        return WEFT_EACH(hn::Floor(a));
      case Op::rint:
        return WEFT_EACH(hn::Round(a));
      case Op::copysign:
        return WEFT_EACH(hn::CopySign(a, b));
      case Op::exp:
        return WEFT_WITHIN(Exp, -1e8, sizeof(T) == 4 ? 88 : 706);
      case Op::log:
        return WEFT_WITHIN(Log, Limits::min(), Limits::max());
      case Op::sin:
        return WEFT_WITHIN(Sin, -39000, 39000);
      case Op::cos:
        return WEFT_WITHIN(Cos, -39000, 39000);
      case Op::search:
        return search(instruction);
      default:
        return each_alone(instruction, 0, rows_ * columns_);
    }
  }
#undef WEFT_EACH
#undef WEFT_WITHIN

  /// With a value that grows by `across` from column to column, and by `down` from row to row.
  void fill(const Instruction& instruction, double first, int across, int down) const {
    const bool one_row = across + down == 0;
    const Index rows = one_row ? 1 : rows_;
    const Index columns = one_row ? rows_ * columns_ : columns_;
    Vector start = across != 0 ? hn::Add(hn::Iota(Tag(), 0), splat(first)) : splat(first);
    T* target = reg(instruction.target);
    for (Index row = 0; row < rows; ++row, start = hn::Add(start, splat(down))) {
      Vector values = start;
      for (Index i = 0; i < columns; i += lanes) {
        hn::StoreU(values, Tag(), target + row * columns + i);
        if (across != 0) values = hn::Add(values, splat(lanes));
      }
    }
  }

  void search(const Instruction& instruction) const {
    const std::vector<double>& table = machine_.formula.expression->table;
    const T* values = reg(instruction.node.operands[0]);
    T* target = reg(instruction.target);
    auto above = table.begin() + 1;
    for (Index i = 0; i < rows_ * columns_; ++i) {
      if (values[i] < above[-1] || (above != table.end() && values[i] >= *above)) {
        above = std::upper_bound(table.begin() + 1, table.end(), values[i]);
      }
      target[i] = static_cast<T>(above - table.begin() - 1);
    }
  }

  /// Where the chunk lies in one field. Rows that follow each other count as one.
  template <class Stored>
  struct Rows {
    Stored* first;
    Index count;
    Index length;
    /// In values of `Stored`.
    Index row_step;
    Index step;
  };

  template <class Stored>
  Rows<Stored> rows_in(const SheetMemory& memory, int field, int parts) const {
    const Index offset =
        field * memory.field_stride + row_ * memory.row_stride + column_ * memory.column_stride;
    const bool joined = memory.row_stride == columns_ * memory.column_stride;
    return {reinterpret_cast<Stored*>(memory.data) + offset * parts, joined ? 1 : rows_,
            joined ? rows_ * columns_ : columns_, memory.row_stride * parts,
            memory.column_stride * parts};
  }

  SheetMemory memory_of(const Variable& array) const {
    const Indices& strides = array.strides.empty() ? machine_.formula.strides : array.strides;
    Index offset = (sheet_.point[0] - machine_.corner[0]) * array.batch_stride;
    for (int axis = 1; axis < sheet_.point.size(); ++axis) {
      offset += (sheet_.point[axis] - machine_.corner[axis]) * strides[axis - 1];
    }
    return {static_cast<std::byte*>(const_cast<void*>(array.data)) + offset * size_of(array.type),
            strides[sheet_.column_axis - 1], sheet_.row_axis > 0 ? strides[sheet_.row_axis - 1] : 0,
            0, true};
  }

  template <class Stored>
  HWY_NOINLINE void load(const Instruction& instruction) const {
    const Node& node = instruction.node;
    const int parts = is_complex(node.type) ? 2 : 1;
    const bool array = node.op == Op::array;
    const Rows<const Stored> rows = rows_in<const Stored>(
        array ? memory_of(sheet_.addresses.variables[node.slot]) : sheet_.input,
        array ? 0 : node.slot, parts);
    const bool both = instruction.second_target >= 0;
    T* re = reg(instruction.target);
    T* im = both ? reg(instruction.second_target) : re;
    for (Index row = 0; row < rows.count; ++row, re += rows.length, im += rows.length) {
      const Stored* from = rows.first + row * rows.row_step + node.part;
      if (rows.step == 0) {
        repeat(*from, re, rows.length);
        if (both) repeat(from[1], im, rows.length);
        continue;
      }
      Index i = 0;
      if (rows.step == (both ? 2 : 1)) i = load_vectors(from, rows.length, both, re, im);
      for (; i < rows.length; ++i) {
        if (both) im[i] = static_cast<T>(from[i * rows.step + 1]);
        re[i] = static_cast<T>(from[i * rows.step]);
      }
    }
  }

  static HWY_INLINE void repeat(double value, T* to, Index count) {
    for (Index i = 0; i < count; i += lanes) hn::StoreU(splat(value), Tag(), to + i);
  }

  /// Memory overlaps arithmetic only if the two are finely mixed. So each instruction prefetches a
  /// share of what the next chunk reads and writes. Tells that share, in cache lines.
  Index list_next_chunk(bool stores) {
    ahead_.clear();
    Index lines = 0;
    const auto add = [&](const SheetMemory& memory, int field, ElementType type) {
      if (!memory.far || memory.column_stride != 1) return;
      const auto size = static_cast<Index>(size_of(type));
      const Index next = sheet_.rows > 1 ? rows_ * memory.row_stride : columns_;
      if (next == 0) return;
      const Index first = field * memory.field_stride + row_ * memory.row_stride + column_ + next;
      ahead_.add({address_of(memory.data) + first * size, columns_ * size, memory.row_stride * size,
                  rows_});
      lines += rows_ * (columns_ * size / cache_line + 1);
    };
    for (const Node& node : machine_.reads) {
      node.op == Op::array ? add(memory_of(sheet_.addresses.variables[node.slot]), 0, node.type)
                           : add(sheet_.input, node.slot, node.type);
    }
    const ElementType type = machine_.formula.output;
    const Index fields = std::ssize(machine_.results) / (is_complex(type) ? 2 : 1);
    for (int field = 0; stores && field < fields; ++field) add(sheet_.output, field, type);
    return ceil_div(lines, std::ssize(machine_.instructions));
  }

  HWY_INLINE void prefetch(Index lines) {
    for (; lines > 0 && ahead_.ready(); lines -= step_lines) {
      const Walk walk = ahead_.take();
      for (int line = 0; line < step_lines; ++line) __builtin_prefetch(walk.line(line), 0, 2);
    }
  }

  /// Tells how many elements it has loaded.
  template <class Stored>
  static HWY_INLINE Index load_vectors(const Stored* from, Index count, bool both, T* re, T* im) {
    Index i = 0;
    if constexpr (sizeof(Stored) <= sizeof(T)) {
      const hn::Rebind<Stored, Tag> narrow;
      const auto put = [](hn::Vec<decltype(narrow)> values, T* to) HWY_ATTR {
        if constexpr (sizeof(Stored) < sizeof(T)) {
          hn::StoreU(hn::PromoteTo(Tag(), values), Tag(), to);
        } else {
          hn::StoreU(values, Tag(), to);
        }
      };
      for (; !both && i + lanes <= count; i += lanes) put(hn::LoadU(narrow, from + i), re + i);
      for (; i + lanes <= count; i += lanes) {
        hn::Vec<decltype(narrow)> a;
        hn::Vec<decltype(narrow)> b;
        hn::LoadInterleaved2(narrow, from + 2 * i, a, b);
        put(a, re + i);
        put(b, im + i);
      }
    }
    return i;
  }

  void store_results() const {
    const ElementType type = machine_.formula.output;
    const int parts = is_complex(type) ? 2 : 1;
    for (int field = 0; field * parts < std::ssize(machine_.results); ++field) {
      real_type(type) == ElementType::float32 ? store<float>(field, parts)
                                              : store<double>(field, parts);
    }
  }

  template <class Stored>
  HWY_NOINLINE void store(int field, int parts) const {
    const Rows<Stored> rows = rows_in<Stored>(sheet_.output, field, parts);
    const T* re = reg(machine_.results[field * parts]);
    const T* im = reg(machine_.results[field * parts + parts - 1]);
    for (Index row = 0; row < rows.count; ++row, re += rows.length, im += rows.length) {
      Stored* to = rows.first + row * rows.row_step;
      Index i = 0;
      if constexpr (std::is_same_v<Stored, T>) {
        for (; rows.step == 1 && i + lanes <= rows.length; i += lanes) {
          hn::StoreU(hn::LoadU(Tag(), re + i), Tag(), to + i);
        }
        for (; rows.step == 2 && parts == 2 && i + lanes <= rows.length; i += lanes) {
          hn::StoreInterleaved2(hn::LoadU(Tag(), re + i), hn::LoadU(Tag(), im + i), Tag(),
                                to + 2 * i);
        }
      }
      for (; i < rows.length; ++i) {
        to[i * rows.step] = static_cast<Stored>(re[i]);
        to[i * rows.step + parts - 1] = static_cast<Stored>(im[i]);
      }
    }
  }

  HWY_NOINLINE void add_to(ShellSink& sink) const {
    if constexpr (std::is_same_v<T, double>) {
      constexpr int copies = ShellTally::lanes;
      const T* shells = reg(machine_.results[0]);
      const Index count = rows_ * columns_;
      alignas(64) std::int32_t places[512];
      Vector least = splat(shells[0]);
      Vector most = least;
      const hn::Rebind<std::int32_t, Tag> integers;
      for (Index i = 0; i < count; i += lanes) {
        const Vector shell =
            hn::IfThenElse(hn::FirstN(Tag(), count - i), hn::Load(Tag(), shells + i), least);
        least = hn::Min(least, shell);
        most = hn::Max(most, shell);
        const Vector place = hn::MulAdd(shell, splat(copies), hn::Iota(Tag(), i % copies));
        hn::StoreU(hn::DemoteTo(integers, place), integers, places + i);
      }
      sink.lowest = std::min<Index>(sink.lowest, hn::GetLane(hn::MinOfLanes(Tag(), least)));
      sink.highest = std::max<Index>(sink.highest, hn::GetLane(hn::MaxOfLanes(Tag(), most)));
      for (Index row = 0; row + 1 < std::ssize(machine_.results); ++row) {
        double* sums = sink.partial + row * sink.shells * copies;
        const T* terms = reg(machine_.results[row + 1]);
#pragma GCC unroll 8
        for (Index i = 0; i < count; ++i) sums[places[i]] += terms[i];
      }
    }
  }

  const FormulaMachine& machine_;
  const Sheet& sheet_;
  /// The first row and column of the chunk, and how many it has.
  Index row_ = 0;
  Index column_ = 0;
  Index rows_ = 0;
  Index columns_ = 0;
  Prefetches ahead_;
};

void interpret(const FormulaMachine& machine, const Sheet& sheet, ShellSink* sink) {
  if (machine.formula.expression->precision == ElementType::float32) {
    Interpreter<float>(machine, sheet).run(sink);
  } else {
    Interpreter<double>(machine, sheet).run(sink);
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::detail::cpu {

HWY_EXPORT(interpret);

void FormulaMachine::run(const Sheet& sheet, ShellSink* sink) const {
  HWY_DYNAMIC_DISPATCH(interpret)(*this, sheet, sink);
}

}  // namespace weft::detail::cpu
#endif
