#include "gpu/codegen/side_code.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "gpu/codegen/operation_code.hpp"

namespace weft::detail {
namespace {

/// More pointers than this go through a table, as up to four sides share 4 KiB of arguments.
constexpr Index most_direct_pointers = 80;

using Cuts = std::vector<std::vector<Index>>;

/// Per axis, where a piece starts inside the box.
Cuts cuts_of(const End& end) {
  Cuts cuts(end.box.dimensions());
  for (int axis = 0; axis < end.box.dimensions(); ++axis) {
    std::vector<Index>& list = cuts[axis];
    for (const Piece& piece : end.pieces) {
      const Index start = piece.box.lower[axis] - end.box.lower[axis];
      if (start > 0) list.push_back(start);
    }
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return cuts;
}

Indices strides_of(const Piece& piece, bool separate) {
  Indices strides = piece.strides;
  if (separate) strides[0] = 0;
  return strides;
}

Indices common_strides(const End& end, bool separate) {
  Indices common = strides_of(end.pieces.front(), separate);
  for (const Piece& piece : end.pieces) {
    const Indices strides = strides_of(piece, separate);
    for (int axis = 0; axis < common.size(); ++axis) {
      if (strides[axis] != common[axis]) common[axis] = -1;
    }
  }
  return common;
}

/// The cells of the grid that lie in a box, counted from the lower corner of the end.
std::vector<Index> cells_in(const Cuts& cuts, const Box& box, const Indices& corner) {
  std::vector<Index> cells{0};
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    const std::vector<Index>& list = cuts[axis];
    const auto rank = [&](Index index) {
      return std::ranges::upper_bound(list, index - corner[axis]) - list.begin();
    };
    std::vector<Index> finer;
    for (const Index cell : cells) {
      for (Index part = rank(box.lower[axis]); part <= rank(box.upper[axis] - 1); ++part) {
        finer.push_back(cell * (std::ssize(list) + 1) + part);
      }
    }
    cells = std::move(finer);
  }
  return cells;
}

std::vector<Index> cell_table(const End& end, const Cuts& cuts, bool separate) {
  const Index width = end.box.dimensions() + 2;
  Index cells = 1;
  for (const auto& list : cuts) cells *= std::ssize(list) + 1;
  std::vector<Index> table(cells * width);
  Index pointer = 0;
  for (const Piece& piece : end.pieces) {
    std::vector<Index> row{pointer - (separate ? piece.box.lower[0] - end.box.lower[0] : 0), 0};
    const Indices strides = strides_of(piece, separate);
    for (int axis = 0; axis < strides.size(); ++axis) {
      row[1] -= (piece.box.lower[axis] - end.box.lower[axis]) * strides[axis];
      row.push_back(strides[axis]);
    }
    for (const Index cell : cells_in(cuts, piece.box, end.box.lower)) {
      std::ranges::copy(row, table.begin() + cell * width);
    }
    pointer += separate ? piece.box.extent(0) : 1;
  }
  return table;
}

bool takes_pairs(const End& end, int axis) {
  if (axis < 0 || end.pieces.size() > 1 || end.box.extent(axis) % 2 != 0) return false;
  if (end.element.type == ElementType::opaque || is_complex(end.element.type)) return false;
  const Indices& strides = end.pieces.front().strides;
  for (int other = 0; other < strides.size(); ++other) {
    if (other != axis && end.box.extent(other) > 1 && strides[other] % 2 != 0) return false;
  }
  return strides[axis] == 1;
}

Binding bind_end(KernelBuilder& builder, const End& end, bool pairs) {
  Binding binding{end};
  binding.separate =
      std::ranges::any_of(end.pieces, [](const Piece& piece) { return piece.first_array >= 0; });
  Index count = 0;
  for (const Piece& piece : end.pieces) count += binding.separate ? piece.box.extent(0) : 1;
  binding.indirect = count > most_direct_pointers;
  if (binding.indirect) {
    builder.spec().launch.early = false;
    binding.first_word = builder.add_table(std::vector<std::byte>(count * sizeof(Index)));
  } else {
    binding.first_word = builder.add_word(0);
    for (Index more = 1; more < count; ++more) builder.add_word(0);
  }
  const auto bytes = static_cast<Index>(end.element.bytes) * (pairs ? 2 : 1);
  binding.alignment = std::min<Index>(bytes & -bytes, 16);
  const auto certain = std::max<Index>(static_cast<Index>(size_of(real_type(end.element.type))), 1);
  const bool doubtful = std::ranges::any_of(end.pieces, [&](const Piece& piece) {
    return piece.space != Space::workspace || piece.offset % binding.alignment != 0;
  });
  if (!doubtful || binding.alignment <= certain) binding.alignment = 1;
  builder.spec().bindings.push_back(binding);
  return binding;
}

void define_side(KernelBuilder& builder, const std::string& name, const End& end,
                 std::span<const Chain> chains, int pair_axis, Index group, bool accumulate) {
  if (end.pieces.empty()) {
    builder.define(concat("struct ", name, ";\n"));
    return;
  }
  const bool raw = has_raw_callback(chains);
  const bool pairs = !raw && group == 1 && !accumulate && takes_pairs(end, pair_axis);
  const Binding binding = bind_end(builder, end, pairs);
  const Cuts cuts = cuts_of(end);
  std::string grid;
  for (const auto& list : cuts) grid += concat(grid.empty() ? "" : ", ", list_type(list));
  int table_word = -1;
  if (end.pieces.size() > 1) {
    const std::vector<Index> table = cell_table(end, cuts, binding.separate);
    table_word = builder.add_table(std::as_bytes(std::span(table)));
  }
  builder.define(concat(
      "struct ", name, " {\n  struct Operations;\n", alias("Value", device_type(end.element)),
      alias("Strides", list_type(common_strides(end, binding.separate))),
      alias("Cuts", concat("Grid<", grid, ">")), constant("cell_table", table_word),
      constant("pointers", binding.first_word), constant("indirect", binding.indirect, "bool"),
      constant("separate", binding.separate, "bool"),
      "  static constexpr bool aligned = ", binding.alignment > 1 ? "WEFT_ALIGNED" : "true", ";\n",
      constant("pairs", pairs, "bool"), "  static constexpr auto caching = Caching(",
      static_cast<int>(end.caching), ");\n", constant("raw", raw, "bool"),
      constant("group", group, "Coordinate"), constant("accumulate", accumulate, "bool"), "};\n"));
  define_operations(builder, name + "::Operations", chains, name);
}

}  // namespace

int bind_scratch(KernelBuilder& builder, const End& end) {
  return bind_end(builder, end, false).first_word;
}

void define_source(KernelBuilder& builder, const Section& section, int pair_axis) {
  define_side(builder, "SourceSide", section.source, section.before, pair_axis, 1, false);
}

void define_destination(KernelBuilder& builder, const Section& section, int pair_axis) {
  define_side(builder, "DestinationSide", section.destination, section.after, pair_axis,
              section.group, section.accumulate);
}

}  // namespace weft::detail
