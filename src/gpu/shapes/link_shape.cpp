#include "gpu/shapes/link_shape.hpp"

#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "gpu/shapes/groups.hpp"
#include "gpu/shapes/tile_room.hpp"

namespace weft::detail {
namespace {

/// Of static shared memory.
constexpr Index ticket_bytes = 16;

/// Whether its rows start within a cache line.
bool is_ragged(const End& end) {
  const Indices& strides = end.pieces.front().strides;
  return std::ranges::any_of(end.fastest_first(), [&](int axis) {
    return end.box.extent(axis) > 1 && strides[axis] > 1 &&
           strides[axis] * static_cast<Index>(end.element.bytes) % cache_line_bytes != 0;
  });
}

/// Starts rows on a cache line of `per_line` values, and gives the values of a slot.
Index lay_out_slot(Groups& groups, Index per_line) {
  Index step = 1;
  for (Dimension& dimension : groups.dimensions) {
    dimension.step = step;
    step *= dimension.inner;
    if (step > 2 * per_line) step = round_up(step, per_line);
  }
  return round_up(step, per_line);
}

/// No tile may start before all that it waits for, and it should find them finished. The larger a
/// group, the less room the cache has for that margin.
void choose_lead(LinkShape& link, const GpuProperties& gpu) {
  const auto [firsts, seconds] = link.blocks_per_group;
  const Index needed = firsts + 2 * ceil_div(firsts, seconds) + 2;
  const auto bytes = static_cast<std::size_t>(link.group_bytes);
  const Index eighths = bytes <= gpu.l2_bytes / 16  ? (link.in_place ? 7 : 6)
                        : bytes <= gpu.l2_bytes / 4 ? 5
                                                    : 3;
  const Index running = Index{link.resident_blocks} * gpu.multiprocessors;
  link.lead = std::min(needed + running * eighths / 8, link.groups * firsts);
  link.slots = std::min(ceil_div(link.lead + needed + running / 8, firsts), link.groups);
}

/// Gives each tile its share of a group.
LinkShape link_of(const TilePair& pair, const Groups& groups, const GpuProperties& gpu) {
  LinkShape link{pair};
  link.groups = groups.count();
  link.group_bytes = groups.bytes();
  for (const int tile : {0, 1}) {
    TileShape& shape = link.shapes[tile];
    link.blocks_per_group[tile] = ceil_div(groups.numbers(tile, shape.folded), shape.slots());
    link.point_steps[tile] = groups.point_step(tile);
    link.subline_steps[tile] = groups.subline_step(tile, shape.folded);
    shape.walk = groups.walk(tile, shape, link.blocks_per_group[tile]);
  }
  // More blocks would crowd the L1 and L2 caches, and take registers from the others.
  const Index tile_bytes = link.group_bytes / std::ranges::min(link.blocks_per_group);
  link.resident_blocks = std::min(
      link.resident_blocks, std::max(static_cast<int>(1.27 / filling(gpu, 1, tile_bytes + 1)), 2));
  return link;
}

/// In about the time of half a copy, beyond what the L2 cache allows. A block also waits for its
/// ticket and for its stores, so a multiprocessor needs several, with much data among them.
double cost_of(const LinkShape& link, const GpuProperties& gpu) {
  double cost = link.resident_blocks == 1 ? 0.9 : 0;
  for (const int tile : {0, 1}) {
    const TileShape& shape = link.shapes[tile];
    const Index bytes = link.group_bytes / link.blocks_per_group[tile];
    const double filled = filling(gpu, link.resident_blocks, bytes);
    cost += (filled < 1 ? 0.7 : 0.2) * (1 - filled) + 1000.0 / static_cast<double>(bytes + 1);
    cost += 0.07 * shape.factoring.work + 0.004 * static_cast<double>(shape.factoring.values);
    if (shape.run_bytes < cache_line_bytes)
      cost += shape.run_bytes < cache_line_bytes / 2 ? 1 : 0.14;
  }
  return cost;
}

/// All pairs of tiles with blocks of about the same size.
std::vector<TilePair> matched_tiles(const std::array<Section, 2>& sections,
                                    const GpuProperties& gpu) {
  const bool levels = !sections[0].levels.empty();
  // The section that runs across the longer lines has less freedom, so it sets the size of a block.
  const int setter = levels ? (sections[0].levels[0].radix >= sections[1].levels[0].radix ? 0 : 1)
                     : sections[1].source.fastest_first().front() == sections[1].axis() ? 0
                                                                                        : 1;
  // The largest threads of a plane in single precision do best with the fewest registers.
  const auto tile_of = [&](const Section& section, TileWishes wishes) {
    wishes.spare = 1;
    auto shape = choose_tile(section, gpu, 0, wishes);
    if (!shape || levels || section.precision != ElementType::float32 ||
        shape->factoring.values < 30)
      return shape;
    wishes.spare = 0;
    return choose_tile(section, gpu, 0, wishes);
  };
  std::vector<TilePair> pairs;
  for (const Index values : {16, 24, 32}) {
    for (Index lines = 1; lines <= 128; lines *= 2) {
      const auto set = tile_of(sections[setter], {.values = values, .lines = lines});
      if (!set || set->turn > 1) continue;
      for (const Index others : {16, 24, 32}) {
        const auto matched =
            tile_of(sections[1 - setter],
                    {.values = others, .threads = round_up(set->block_threads(), 32)});
        if (!matched || matched->turn > 1) continue;
        TilePair pair{
            sections, {setter == 0 ? *set : *matched, setter == 0 ? *matched : *set}, gpu};
        const bool fits =
            pair.shared_bytes + ticket_bytes <= static_cast<Index>(gpu.shared_bytes_per_block);
        if (fits && pair.resident_blocks > 0) pairs.push_back(std::move(pair));
      }
    }
  }
  return pairs;
}

}  // namespace

std::optional<LinkShape> choose_link(const Section& first, const Section& second,
                                     const GpuProperties& gpu, int variant) {
  if (second.members() > 1) return std::nullopt;
  // Runs of two cache lines are faster, if the group stays small.
  const Index per_line = cache_line_bytes / static_cast<Index>(second.source.element.bytes);
  const auto cache = static_cast<Index>(gpu.l2_bytes);
  Groups groups(first, second, 2 * per_line, cache / 400);
  const Index wide_bytes = groups.bytes();
  if (wide_bytes > cache / 12) groups = Groups(first, second, per_line, cache / 400);
  if ((folds(first) || folds(second)) && !groups.can_fold()) return std::nullopt;
  if (groups.bytes() >= Index{1} << 30) return std::nullopt;
  const Index slot_values = lay_out_slot(groups, per_line);

  std::map<double, LinkShape> by_cost;
  for (const TilePair& pair : matched_tiles({first, second}, gpu)) {
    const LinkShape link = link_of(pair, groups, gpu);
    by_cost.emplace(cost_of(link, gpu), link);
  }
  if (by_cost.empty()) return std::nullopt;
  LinkShape link =
      std::next(by_cost.begin(), static_cast<int>(static_cast<unsigned>(variant) % by_cost.size()))
          ->second;
  link.slot_values = slot_values;
  link.splits_sectors = groups.bytes() < wide_bytes && is_ragged(first.source);
  link.in_place = second.source.pieces.front().rank != scratch_rank;
  choose_lead(link, gpu);
  link.sections[0].source.caching = device::Caching::last_use;
  link.sections[1].destination.caching = device::Caching::last_use;
  if (!link.in_place) {
    link.sections[0].destination.pieces.clear();
    link.sections[1].source.pieces.clear();
  }
  return link;
}

bool pays_to_link(Index bytes, Index group_bytes, std::size_t l2_bytes) {
  const auto cache = static_cast<Index>(l2_bytes);
  return bytes > cache / 2 && group_bytes <= cache / 3;
}

}  // namespace weft::detail
