#pragma once

#include "cosine_kinds.cuh"
#include "operations.cuh"
#include "passes.cuh"
#include "tile_ends.cuh"

// One block gathers `lines` lines along `axis`, transforms them on chip and scatters them. The
// `Tile` also gives:
//   Source, Destination, Order   the sides, and the walk over the lines
//   First, Second, Middle        the transforms, and the operations between them
//   form                         how those are combined
//   threads, registers           per line, and the complex values of each thread
//   block_threads                at least `lines` times `threads`
//   InLanes, OutLanes            how threads are laid over the tile on each side
//   members, in_fields, out_fields
//   work, staged_in, staged_out, held   bytes into shared memory, or -1

namespace weft::device {

enum class Form {
  single,
  /// The results of the first transform are the inputs of the second, in the same registers.
  fused,
  /// The middle lies in shared memory.
  held,
};

/// Neighbouring threads take neighbouring lines if `across`, and otherwise neighbouring points. A
/// `turn` above 1 visits a two-dimensional set of lines by its other axis.
template <bool across_lines, int turn>
struct Lanes {
  static constexpr bool across = across_lines;

  template <class Tile>
  __forceinline__ static Lane mine() {
    const unsigned slot = across ? threadIdx.x % Tile::lines : threadIdx.x / Tile::threads;
    const unsigned thread = across ? threadIdx.x / Tile::lines : threadIdx.x % Tile::threads;
    return {int(slot % turn * (Tile::lines / turn) + slot / turn),
            is_idle<Tile>() ? -1 : int(thread)};
  }
};

/// One value of the fused middle, which the first transform puts and the second gets.
template <class Tile>
struct RegisterLine {
  const Arguments& arguments;
  Site site;
  Complex& value;

  __forceinline__ Complex get(int) const { return value; }
  __forceinline__ void put(int index, Complex result) const {
    const Fields<Complex, 1> field{{result}};
    value =
        as<Complex>(Tile::Middle::apply(arguments, site.with(Tile::axis, index), field).values[0]);
  }
};

template <class Tile>
struct TileKernel {
  using First = typename Tile::First;
  using Second = typename Tile::Second;
  const Arguments& arguments;
  unsigned block;

  __forceinline__ static Complex* work() {
    return reinterpret_cast<Complex*>(shared_memory + Tile::work);
  }
  __forceinline__ static Lane in_lane() { return Tile::InLanes::template mine<Tile>(); }
  __forceinline__ static Lane out_lane() { return Tile::OutLanes::template mine<Tile>(); }

  template <class T, class From>
  __forceinline__ void enter(const From& from, Complex* values) const {
    const typename T::Kind kind{arguments};
    const Lane lane = in_lane();
    from.visit(lane.slot, [&](const auto& line) {
      T::Fft::template each_value<0>(values, lane.thread, [&](Complex& value, int m) {
        value = kind.enter(m, input_of<T>(line));
      });
    });
  }

  /// Calls `work(round, m)` for the thread's share of a paired kind's results.
  template <class T, class Work>
  __forceinline__ static void each_item(Lane lane, Work work) {
    if (lane.thread < 0) return;
#pragma unroll
    for (int round = 0; round * Tile::threads < T::items; ++round) {
      const int m = lane.thread + round * Tile::threads;
      if ((round + 1) * Tile::threads <= T::items || m < T::items) work(round, m);
    }
  }

  /// Runs the passes on what `enter` left, and stores the results.
  template <class T, class To>
  __forceinline__ void finish(Complex* values, const To& to) const {
    using Fft = typename T::Fft;
    const typename T::Kind kind{arguments};
    if constexpr (T::Kind::paired) {
      Fft::run(arguments, values, work(), in_lane(), in_lane());
      Fft::template share<Fft::last>(values, work(), in_lane());
      const Lane lane = out_lane();
      const Complex* results = work() + lane.slot * Tile::pitch;
      Complex pairs[(T::items + Tile::threads - 1) / Tile::threads][2] = {};
      each_item<T>(lane, [&](int round, int m) {
        pairs[round][0] = results[Fft::padded(m)];
        pairs[round][1] = results[Fft::padded(kind.partner(m))];
      });
      to.open();
      to.visit(lane.slot, [&](const auto& line) {
        each_item<T>(lane, [&](int round, int m) {
          kind.leave(m, pairs[round][0], pairs[round][1], output_of<T>(arguments, line));
        });
      });
    } else {
      const Lane lane = Fft::last > 0 ? out_lane() : in_lane();
      Fft::run(arguments, values, work(), in_lane(), lane);
      to.open();
      to.visit(lane.slot, [&](const auto& line) {
        Fft::template each_value<Fft::last>(values, lane.thread, [&](Complex value, int m) {
          kind.leave(m, value, output_of<T>(arguments, line));
        });
      });
    }
  }

  __forceinline__ void gather(int entry, Complex* values) const {
    const GlobalEnd<Tile, typename Tile::Source> source{arguments, block, entry};
    if constexpr (Tile::staged_in >= 0) {
      constexpr int count = First::InWindow::size;
      const HeldEnd<Tile, typename First::In, count, Tile::staged_in> staged{block, entry, 0};
      copy_lines<Tile, typename First::In, count, Tile::InLanes::across>(source, staged);
      __syncthreads();
      enter<First>(staged, values);
      if constexpr (Tile::staged_in == Tile::work) __syncthreads();
    } else {
      enter<First>(source, values);
    }
  }

  __forceinline__ void scatter(int entry, Complex* values) const {
    const GlobalEnd<Tile, typename Tile::Destination> destination{arguments, block, entry};
    if constexpr (Tile::staged_out >= 0) {
      constexpr int count = Second::OutWindow::size;
      const HeldEnd<Tile, typename Second::Out, count, Tile::staged_out> staged{block, entry, 0};
      finish<Second>(values, staged);
      __syncthreads();
      copy_lines<Tile, typename Second::Out, count, false>(staged, destination);
    } else {
      finish<Second>(values, destination);
    }
  }

  __forceinline__ void fused_middle(int member, Complex* values) const {
    using Fft = typename First::Fft;
    const Lane lane = in_lane();
    Fft::run(arguments, values, work(), lane, lane);
    Site site;
    if (find_line<Tile>(block, lane.slot, member, site)) {
      Fft::template each_value<Fft::last>(values, lane.thread, [&](Complex& value, int k) {
        const RegisterLine<Tile> line{arguments, site, value};
        output_of<First>(arguments, line)(k, value);
        value = input_of<Second>(line)(k);
      });
    }
    __syncthreads();
  }

  __forceinline__ void held_convolution(int member) const {
    using Value = typename First::Out;
    constexpr int count = First::OutWindow::size;
    using Held = HeldEnd<Tile, Value, count, Tile::held>;
#pragma unroll 1
    for (int field = 0; field < Tile::in_fields; ++field) {
      Complex values[Tile::registers] = {};
      gather(member + field, values);
      finish<First>(values, Held{block, member + field, field});
      __syncthreads();
    }
#pragma unroll 1
    for (int point = threadIdx.x; point < Tile::lines * count; point += blockDim.x) {
      const int slot = point / count, index = point % count;
      Site site;
      if (!find_line<Tile>(block, slot, member, site)) continue;
      Fields<Value, Tile::in_fields> fields;
#pragma unroll
      for (int f = 0; f < Tile::in_fields; ++f)
        fields.values[f] = Held{block, 0, f}.line(slot)[index];
      const auto results = Tile::Middle::apply(arguments, site.with(Tile::axis, index), fields);
#pragma unroll
      for (int f = 0; f < Tile::out_fields; ++f) {
        Held{block, 0, f}.line(slot)[index] = as<Value>(results.values[f]);
      }
    }
#pragma unroll 1
    for (int field = 0; field < Tile::out_fields; ++field) {
      __syncthreads();
      Complex values[Tile::registers] = {};
      enter<Second>(Held{block, member + field, field}, values);
      scatter(member + field, values);
    }
  }

  __forceinline__ void run() const {
#pragma unroll 1
    for (int member = 0; member < Tile::members; ++member) {
      if (member > 0) __syncthreads();
      if constexpr (Tile::form == Form::held) {
        held_convolution(member);
      } else {
        Complex values[Tile::registers] = {};
        gather(member, values);
        if constexpr (Tile::form == Form::fused) fused_middle(member, values);
        scatter(member, values);
      }
    }
  }
};

}  // namespace weft::device
