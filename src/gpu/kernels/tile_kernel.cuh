#pragma once

#include "ends.cuh"
#include "operations.cuh"
#include "passes.cuh"
#include "staging.cuh"

// One block gathers `lines` lines along `axis`, transforms them on chip and scatters them. The
// `Tile` also gives:
//   Source, Destination, Order   the sides, and the walk over the lines
//   First, Second, Middle        the transforms, and the operations between them
//   form                         how those are combined
//   threads, registers           per line, and the complex values of each thread
//   block_threads                at least `lines` times `threads`
//   InLanes, OutLanes            how threads are laid over the tile on each side
//   folded, Folding              whether the lines are sublines with their mirror images
//   members, in_fields, out_fields
//   ahead                        how many blocks later the one comes that it prefetches for, or 0
//   sums                         the most results that a thread puts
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
    const unsigned number = Tile::members > 1 ? fresh_thread_number() : threadIdx.x;
    __builtin_assume(number < Tile::block_threads);
    const unsigned slot = across ? number % Tile::lines : number / Tile::threads;
    const unsigned thread = across ? number / Tile::lines : number % Tile::threads;
    return {int(slot % turn * (Tile::lines / turn) + slot / turn),
            is_idle<Tile>() ? -1 : int(thread)};
  }
};

/// One value of the fused middle, which the first transform puts and the second gets.
template <class Tile>
struct RegisterLine {
  static constexpr bool linked = false;
  const Arguments& arguments;
  Site site;
  Complex& value;

  __forceinline__ Complex get(Coordinate) const { return value; }
  __forceinline__ void put(Coordinate index, Complex result) const {
    const Fields<Complex, 1> field{{result}};
    value =
        as<Complex>(Tile::Middle::apply(arguments, site.with(Tile::axis, index), field).values[0]);
  }
};

/// Calls `work(line, thread)` if the lane has both. The compiler is not told which bits of `thread`
/// are zero. It would turn sums with constants into `or`, and then compute each address anew.
template <class End, class Work>
__forceinline__ void visit_lane(const End& end, Lane lane, Work work) {
  if (lane.thread < 0) return;
  int thread = lane.thread;
  asm("" : "+r"(thread));
  __builtin_assume(thread >= 0);
  end.visit(lane.slot, [&](const auto& line) { work(line, thread); });
}

/// The line for a thread whose first input of the FFT is `i`.
template <class T, class Line>
__forceinline__ decltype(auto) for_inputs(const Line& line, int axis, Coordinate i) {
  if constexpr (T::sublines > 1 && !Line::linked) i = line.site.at[axis] + i * T::sublines;
  return starting_at(line, T::pairs_in ? 2 * i : i);
}

/// The same for its results.
template <class T, class Line>
__forceinline__ decltype(auto) for_results(const Line& line, int axis, Coordinate k) {
  if constexpr (T::sublines > 1 && !Line::linked) k = T::Kind::place(line.site.at[axis], k);
  return starting_at(line, T::pairs_out ? 2 * k : k);
}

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

  __forceinline__ auto source(int entry) const {
    return GlobalEnd<Tile, typename Tile::Source>{arguments, block, entry};
  }
  __forceinline__ auto destination(int entry) const {
    return GlobalEnd<Tile, typename Tile::Destination>{arguments, block, entry};
  }

  /// Sends the source of another block or member to the L2 cache. Hopper takes a whole contiguous
  /// line at once. Otherwise this costs as many instructions as the loads.
  __forceinline__ void prefetch(unsigned other, int entry) const {
    using Side = typename Tile::Source;
    constexpr Index bytes = First::InWindow::size * sizeof(typename Side::Value);
    if constexpr (!Side::Cuts::whole || Side::raw) {
      return;
    } else if constexpr (__CUDA_ARCH__ >= 900 && Side::Strides::at(Tile::axis) == 1 &&
                         First::sublines == 1 && bytes >= 32) {
      Site site;
      if (threadIdx.x >= Tile::lines || !find_line<Tile>(other, threadIdx.x, entry, site)) return;
      const Index line = reinterpret_cast<Index>(locate<Side>(arguments, site));
      const Index start = (line + 15) & -16, end = (line + bytes) & -16;
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start),
                   "r"(int(end - start)));
    } else {
      visit_lane(GlobalEnd<Tile, Side>{arguments, other, entry}, in_lane(),
                 [&](const auto& whole, int thread) {
                   Complex unused[Tile::registers];
                   auto line = for_inputs<First>(whole, Tile::axis, thread);
                   const PrefetchedLine<decltype(line)> prefetched{line, line.site};
                   load<First>(typename First::Kind{arguments}, prefetched, thread, unused);
                 });
    }
  }

  template <class T, class From>
  __forceinline__ void enter(const From& from, Complex* values) const {
    const typename T::Kind kind{arguments};
    visit_lane(from, in_lane(), [&](const auto& line, int thread) {
      load<T>(kind, for_inputs<T>(line, Tile::axis, thread), thread, values);
    });
  }

  template <class T, class Kind, class Line>
  __forceinline__ static void load(const Kind& kind, const Line& line, int thread,
                                   Complex* values) {
    if constexpr (T::Fft::has_mirror && !Kind::paired) {
      T::Fft::each_pair(values, thread, [&](int m, Complex& z, Complex& w) {
        kind.pack_pair(m, input_of<T>(line), z, w);
      });
    } else {
      T::Fft::each_input(values, thread,
                         [&](Complex& value, int m) { value = kind.enter(m, input_of<T>(line)); });
    }
    if constexpr (T::span > 1) kind.twiddle(values, thread, line.site.at[Tile::axis]);
  }

  /// Calls `work(round, j, m)` for the thread's share of a paired kind's results: result j of the
  /// tile's line, which is result m of the whole line.
  template <class T, class Work>
  __forceinline__ static void each_item(int thread, Coordinate subline, Work work) {
    if (thread < 0) return;
#pragma unroll
    for (int round = 0; round * Tile::threads * T::sublines < T::items; ++round) {
      const int j = thread + round * Tile::threads;
      const Coordinate m = subline + j * T::sublines;
      if ((round + 1) * Tile::threads * T::sublines <= T::items || m < T::items) work(round, j, m);
    }
  }

  template <class T, class To>
  __forceinline__ void finish_pairs(Complex* values, const To& to) const {
    using Fft = typename T::Fft;
    const typename T::Kind kind{arguments};
    Fft::run(arguments, values, work(), in_lane(), in_lane());
    Fft::share_results(values, work(), in_lane());
    const Lane lane = out_lane();
    Site site{};
    if (Tile::folded && !find_line<Tile>(block, lane.slot, 0, site)) site = {};
    const Coordinate subline = site.at[Tile::axis];
    const Complex* results = work() + lane.slot * Tile::pitch;
    const Complex* mirrored = results;
    if constexpr (Tile::folded) {
      const int other = (lane.slot + Tile::lines / 2) % Tile::lines;
      if (Tile::Folding::image(subline) != subline) mirrored = work() + other * Tile::pitch;
    }
    constexpr Coordinate per_round = Tile::threads * T::sublines;
    Complex pairs[(T::items + per_round - 1) / per_round][2] = {};
    each_item<T>(lane.thread, subline, [&](int round, int j, Coordinate m) {
      pairs[round][0] = results[Fft::padded(j)];
      pairs[round][1] = (round == 0 && kind.partner(m) == m
                             ? results
                             : mirrored)[Fft::padded(kind.partner(m) / T::sublines)];
    });
    to.open();
    visit_lane(to, lane, [&](const auto& whole, int thread) {
      const auto& line = starting_at(whole, subline + thread * T::sublines);
      each_item<T>(thread, subline, [&](int round, int, Coordinate m) {
        start_results(line, round * T::puts);
        kind.leave(m, pairs[round][0], pairs[round][1], output_of<T>(arguments, line));
      });
    });
  }

  // NVRTC 12.0 does not discard the branches of these two inside a generic lambda.

  /// Unpacked in place, the results leave in whole runs. The last one has no place.
  template <class T, class Kind, class Line, class Out>
  __forceinline__ static void unpack(const Kind& kind, Complex* values, int thread,
                                     const Line& line, const Out& out) {
    if constexpr (Kind::paired) {
      const Real highest = values[0].x - values[0].y;
      T::Fft::each_pair(values, thread,
                        [&](int m, Complex& z, Complex& w) { kind.unpack_pair(m, z, w); });
      start_results(line, Tile::registers);
      if (thread == 0) out(T::size, Complex{highest, 0});
    }
  }

  template <class Kind, class Out>
  __forceinline__ static void put_result(const Kind& kind, int m, Complex value, const Out& out) {
    if constexpr (Kind::paired) {
      out(m, value);
    } else {
      kind.leave(m, value, out);
    }
  }

  /// Runs the passes on what `enter` left, and stores the results.
  template <class T, class To>
  __forceinline__ void finish(Complex* values, const To& to) const {
    if constexpr (T::Kind::paired && !T::Fft::has_mirror) {
      finish_pairs<T>(values, to);
    } else {
      const typename T::Kind kind{arguments};
      const Lane lane = T::Fft::exchanges ? out_lane() : in_lane();
      T::Fft::run(arguments, values, work(), in_lane(), lane);
      to.open();
      visit_lane(to, lane, [&](const auto& whole, int thread) {
        const auto& line = for_results<T>(whole, Tile::axis, thread);
        const auto out = output_of<T>(arguments, line);
        unpack<T>(kind, values, thread, line, out);
        T::Fft::each_result(values, thread, [&](Complex& value, int m) {
          start_results(line, int(&value - values) * (T::Kind::paired ? 1 : T::puts));
          put_result(kind, m, value, out);
        });
      });
    }
  }

  template <class From>
  __forceinline__ void gather(const From& from, Complex* values) const {
    if constexpr (Tile::staged_in >= 0) {
      constexpr int count = First::InWindow::size;
      const HeldEnd<Tile, typename First::In, count, Tile::staged_in> staged{block, from.entry, 0};
      stage_in<Tile, count, Tile::InLanes::across>(from, staged.line(0));
      __syncthreads();
      enter<First>(staged, values);
      if constexpr (Tile::staged_in == Tile::work || Tile::staged_in == Tile::staged_out)
        __syncthreads();
    } else {
      enter<First>(from, values);
    }
  }

  /// Takes what `gather` left through the transform, or both of a fused convolution.
  template <class To>
  __forceinline__ void scatter(int entry, const To& to, Complex* values) const {
    if constexpr (Tile::form == Form::fused) fused_middle(entry, values);
    if constexpr (Tile::staged_out >= 0) {
      constexpr int count = Second::OutWindow::size;
      const HeldEnd<Tile, typename Second::Out, count, Tile::staged_out> staged{block, entry, 0};
      finish<Second>(values, staged);
      __syncthreads();
      to.open();
      stage_out<Tile, count>(staged.line(0), to);
    } else {
      finish<Second>(values, to);
    }
  }

  __forceinline__ void fused_middle(int member, Complex* values) const {
    const typename First::Kind there{arguments};
    const typename Second::Kind back{arguments};
    const Lane lane = in_lane();
    First::Fft::run(arguments, values, work(), lane, lane);
    Site site;
    if (find_line<Tile>(block, lane.slot, member, site)) {
      First::Fft::each_result(values, lane.thread, [&](Complex& value, int k) {
        const RegisterLine<Tile> line{arguments, site, value};
        there.leave(k, value, output_of<First>(arguments, line));
        value = back.enter(k, input_of<Second>(line));
      });
    }
    __syncthreads();
  }

  template <class EndOf>
  __forceinline__ void held_convolution(int member, EndOf end_of) const {
    using Value = typename First::Out;
    constexpr int count = First::OutWindow::size;
    using Held = HeldEnd<Tile, Value, count, Tile::held>;
#pragma unroll 1
    for (int field = 0; field < Tile::in_fields; ++field) {
      Complex values[Tile::registers] = {};
      gather(source(member + field), values);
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
      scatter(member + field, end_of(field), values);
    }
  }

  /// The sums over a group stay with their threads until its last member.
  __forceinline__ void sum_members() const {
    using Side = typename Tile::Destination;
    typename Side::Value sums[Tile::sums];
#pragma unroll 1
    for (int member = 0; member < Tile::members; ++member) {
      if (member > 0) __syncthreads();
      const SumEnd<Tile, Side> to{destination(member), sums};
      if constexpr (Tile::form == Form::held) {
        held_convolution(member, [&](int) { return to; });
      } else {
        Complex values[Tile::registers] = {};
        gather(source(member), values);
        if constexpr (Tile::ahead > 0) {
          if (member + 1 < Tile::members) prefetch(block, member + 1);
        }
        scatter(member, to, values);
      }
    }
  }

  __forceinline__ void run() const {
    if constexpr (Tile::members > 1) {
      sum_members();
    } else if constexpr (Tile::form == Form::held) {
      held_convolution(0, [&](int field) { return destination(field); });
    } else {
      Complex values[Tile::registers] = {};
      gather(source(0), values);
      if constexpr (Tile::ahead > 0) prefetch(block + Tile::ahead, 0);
      scatter(0, destination(0), values);
    }
  }
};

}  // namespace weft::device
