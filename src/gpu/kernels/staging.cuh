#pragma once

#include "tile_ends.cuh"

// Copies between an end and lines in shared memory, in which neighbouring threads take neighbouring
// points. They serve lines whose own threads would touch too little memory at a time.

namespace weft::device {

/// A point of a tile of lines of `count` points. Its `number` counts line after line.
template <int count>
struct TilePoint {
  unsigned number;
  unsigned slot;
  unsigned index;

  /// In a `HeldEnd`.
  __forceinline__ unsigned held() const { return count % 2 == 0 ? number + slot : number; }
};

/// Calls `work(round, point)` so that neighbouring threads get neighbours along the lines, or
/// `across` them.
template <class Tile, int count, bool across, class Work>
__forceinline__ void each_point(Work work) {
  constexpr int threads = Tile::lines * Tile::threads, points = Tile::lines * count;
  if (is_idle<Tile>()) return;
  const unsigned thread = fresh_thread_number();
#pragma unroll
  for (int round = 0; round * threads < points; ++round) {
    const unsigned turn = thread + round * threads;
    if ((round + 1) * threads > points && turn >= points) break;
    const unsigned slot = across ? turn % Tile::lines : turn / count;
    const unsigned index = across ? turn / Tile::lines : turn % count;
    work(round, TilePoint<count>{across ? slot * count + index : turn, slot, index});
  }
}

template <class End, int count, class Work>
__forceinline__ void visit_point(const End& end, TilePoint<count> point, Work work) {
  end.visit(point.slot, work);
}

/// Where the lines lie back to back, a point's number gives its address.
template <class Tile, class Side, int count, class Work>
__forceinline__ void visit_point(const GlobalEnd<Tile, Side>& end, TilePoint<count> point,
                                 Work work) {
  using Strides = typename Side::Strides;
  constexpr bool simple = Side::Cuts::whole && !Side::separate && !Side::raw &&
                          Tile::members * Tile::in_fields * Tile::out_fields == 1;
  if constexpr (simple && Strides::at(Tile::axis) == 1 &&
                Tile::Order::template is_even<Strides>(count)) {
    const Index first = Index{end.block} * Tile::lines;
    const int lines = min(Tile::Order::count - first, Index{Tile::lines});
    if (int(point.number) >= lines * count) return;
    Site site;
    find_line<Tile>(end.block, point.slot, 0, site);
    auto* start =
        end.arguments.template pointer<typename Side::Value>(Side::pointers) + first * count;
    work(GlobalLine<Side, Tile::axis, true>{end.arguments, site, Coordinate(point.index),
                                            start + int(point.number)});
  } else {
    end.visit(point.slot, work);
  }
}

/// All loads are under way before the first store waits for one.
template <class Tile, int count, bool across, class From, class Value>
__forceinline__ void stage_in(const From& from, Value* held) {
  Value values[(count + Tile::threads - 1) / Tile::threads] = {};
  each_point<Tile, count, across>([&](int round, TilePoint<count> point) {
    visit_point(from, point,
                [&](const auto& line) { values[round] = as<Value>(line.get(point.index)); });
  });
  each_point<Tile, count, across>(
      [&](int round, TilePoint<count> point) { held[point.held()] = values[round]; });
}

template <class Tile, int count, class Value, class To>
__forceinline__ void stage_out(const Value* held, const To& to) {
  each_point<Tile, count, false>([&](int round, TilePoint<count> point) {
    visit_point(to, point, [&](const auto& line) {
      start_results(line, round);
      line.put(point.index, held[point.held()]);
    });
  });
}

}  // namespace weft::device
