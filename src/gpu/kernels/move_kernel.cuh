#pragma once

#include "access.cuh"
#include "move_table.cuh"

namespace weft::device {

/// One block's part of a move.
template <class Unit, bool add>
struct MoveTile {
  static constexpr int threads = move_threads(sizeof(Unit));
  static constexpr int rounds = (1 << move_tile_bits) / threads;

  const MoveRecord& move;
  const Unit* from;
  Unit* to;
  /// What is left of the two tiled axes.
  Index width = 0;
  Index height = 0;

  __forceinline__ void advance(unsigned tile) {
    for (int number = 0; number < move.axis_count; ++number) {
      const MoveAxis axis = move.axes[number];
      const int bits = number == 0   ? move.width_bits
                       : number == 1 ? move_tile_bits - move.width_bits
                                     : 0;
      const unsigned count = ((axis.extent - 1) >> bits) + 1;
      const Index start = Index(tile % count) << bits;
      tile /= count;
      from += start * axis.from_stride;
      to += start * axis.to_stride;
      if (number == 0) width = axis.extent - start;
      if (number == 1) height = axis.extent - start;
    }
  }

  /// Calls `work(round, x, y)` with neighbouring threads along x or, `by_columns`, along y.
  template <class Work>
  __forceinline__ void each_unit(bool by_columns, Work work) const {
    const int bits = by_columns ? move_tile_bits - move.width_bits : move.width_bits;
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      const int unit = threadIdx.x + round * threads;
      const int fast = unit & ((1 << bits) - 1), slow = unit >> bits;
      const int x = by_columns ? slow : fast, y = by_columns ? fast : slow;
      if (x < width && y < height) work(round, x, y);
    }
  }

  template <bool aligned>
  __forceinline__ void copy() const {
    const MoveAxis across = move.axes[0], down = move.axes[1];
    const bool transposes = move.transposes;
    Unit units[rounds];
    each_unit(transposes, [&](int round, int x, int y) {
      units[round] = read<aligned>(from + x * across.from_stride + y * down.from_stride);
    });
    if (transposes) {
      Unit* tile = reinterpret_cast<Unit*>(shared_memory);
      const int pitch = (1 << move.width_bits) | 1;
      each_unit(true, [&](int round, int x, int y) { tile[y * pitch + x] = units[round]; });
      __syncthreads();
      each_unit(false, [&](int round, int x, int y) { units[round] = tile[y * pitch + x]; });
    }
    const auto target = [&](int x, int y) {
      return to + x * across.to_stride + y * down.to_stride;
    };
    if constexpr (add) {
      each_unit(false, [&](int round, int x, int y) {
        const Unit old = read<aligned>(target(x, y));
#pragma unroll
        for (unsigned i = 0; i < sizeof(Unit) / sizeof(old.parts[0]); ++i) {
          units[round].parts[i] += old.parts[i];
        }
      });
    }
    each_unit(false, [&](int round, int x, int y) { write<aligned>(target(x, y), units[round]); });
  }
};

/// The words are the records, their number, and then two pointers for each.
template <class Unit, bool add>
__forceinline__ void run_moves(const Arguments& arguments) {
  const MoveRecord* records = arguments.pointer<MoveRecord>(0);
  int number = 0;
  for (int range = arguments.integer(1); range > 1; range -= range / 2) {
    if (blockIdx.x >= records[number + range / 2].first_block) number += range / 2;
  }
  const int word = 2 + 2 * number;
  MoveTile<Unit, add> tile{records[number], arguments.pointer<Unit>(word),
                           arguments.pointer<Unit>(word + 1)};
  tile.advance(blockIdx.x - records[number].first_block);
  if ((arguments.integer(word) | arguments.integer(word + 1)) % sizeof(Unit) == 0) {
    tile.template copy<true>();
  } else {
    tile.template copy<false>();
  }
}

/// Fills a table of pointers that is too long to be arguments itself. The words are the table,
/// the number of pointers, and those.
__forceinline__ void fill_table(const Arguments& arguments) {
  if (threadIdx.x >= arguments.integer(1)) return;
  arguments.pointer<Index>(0)[threadIdx.x] = arguments.integer(2 + threadIdx.x);
}

/// Converts between a dense piece and its narrow form, with one warp for each of its blocks. The
/// words are the two, and then the fields of `NarrowForm` in their order.
template <class Narrow, bool widens, int block_reals>
__forceinline__ void convert_blocks(const Arguments& arguments) {
  constexpr int each = block_reals / 32;
  constexpr Real unit = sizeof(Narrow) == 2 ? 32767 : 1;
  const Index reals = arguments.integer(3), blocks = arguments.integer(4);
  const Index number = Index(blockIdx.x) * (blockDim.x / 32) + threadIdx.x / 32;
  const Index entry = number / blocks, block = number % blocks;
  if (entry >= arguments.integer(2)) return;
  const int lane = threadIdx.x % 32;
  const Index count = reals - block * block_reals;
  Real* wide = arguments.pointer<Real>(0) + entry * reals + block * block_reals;
  char* narrow =
      arguments.pointer<char>(1) + entry * arguments.integer(6) + block * arguments.integer(5);
  double* scale = reinterpret_cast<double*>(narrow);
  Narrow* fractions = reinterpret_cast<Narrow*>(scale + 1);
  if constexpr (widens) {
    const Real bound = Real(*scale);
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const int place = lane + 32 * i;
      if (place < count) wide[place] = Real(fractions[place]) * (1 / unit) * bound;
    }
  } else {
    Real values[each];
    // The least normal number, and a sum that is NaN if any value is not finite.
    Real bound = Real(sizeof(Real) == 8 ? 0x1p-1022 : 0x1p-126);
    Real poison = 0;
#pragma unroll
    for (int i = 0; i < each; ++i) {
      values[i] = lane + 32 * i < count ? wide[lane + 32 * i] : 0;
      bound = fmax(bound, fabs(values[i]));
      poison += values[i] * 0;
    }
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
      bound = fmax(bound, __shfl_xor_sync(~0U, bound, distance));
      poison += __shfl_xor_sync(~0U, poison, distance);
    }
    if (lane == 0) *scale = bound + poison;
    const Real factor = 1 / bound;
#pragma unroll
    for (int i = 0; i < each; ++i) {
      const float fraction = float(values[i] * factor);
      if (lane + 32 * i >= count) continue;
      fractions[lane + 32 * i] =
          sizeof(Narrow) == 2 ? Narrow(__float2int_rn(fraction * 32767)) : Narrow(fraction);
    }
  }
}

}  // namespace weft::device
