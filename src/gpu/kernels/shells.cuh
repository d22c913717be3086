#pragma once

#include "tile_kernel.cuh"

// Sums into shells without atomics, and so in a fixed order. Each of the `rows` of sums is cut
// into `windows` of `width` shells. For each window, `blocks` blocks share all points, and a second
// kernel adds up their partial sums.

namespace weft::device {

constexpr unsigned whole_warp = 0xffffffff;

/// Keeps the powers of a line in shared memory, by rising |k|. Where the axis `wraps`, those of k
/// and -k are neighbours.
template <class Tile, class Shape>
struct PowerLine {
  static constexpr bool pairs = false;
  static constexpr bool linked = false;
  const Arguments& arguments;
  Site site;
  Real* powers;

  template <class Result>
  __forceinline__ void put(int index, const Result& result) const {
    Real power =
        Tile::Destination::Operations::apply(arguments, site.with(Tile::axis, index), result);
    if constexpr (Shape::Weights::at(Tile::axis) >= 0) {
      power *= Real(fetch(arguments.pointer<double>(Shape::Weights::at(Tile::axis)) + index));
    }
    constexpr int count = Tile::First::OutWindow::size;
    powers[!Shape::wraps        ? index
           : 2 * index <= count ? 2 * index
                                : 2 * (count - index) + 1] = power;
  }
};

/// Transforms a tile, and sums its powers while they are on the chip. Along a line, |k| is `start`
/// plus a whole number below `steps`, so each shell is one run of it. A `team` of threads takes a
/// shell, and finds that run in each line.
template <class Tile, class Shape>
struct ShellTile {
  const Arguments& arguments;

  /// For each line: k² and the weight of the other axes.
  __forceinline__ static double2* lines() { return reinterpret_cast<double2*>(shared_memory); }
  __forceinline__ static Real* powers(int slot) {
    return reinterpret_cast<Real*>(lines() + Tile::lines) + slot * Shape::pitch;
  }

  __forceinline__ void open() const { __syncthreads(); }
  template <class Work>
  __forceinline__ void visit(int slot, Work work) const {
    Site site;
    if (find_line<Tile>(blockIdx.x, slot, 0, site))
      work(PowerLine<Tile, Shape>{arguments, site, powers(slot)});
  }

  /// A slot without a line lies beyond all shells.
  __forceinline__ double2 describe_line(int slot) const {
    Site site;
    if (!find_line<Tile>(blockIdx.x, slot, 0, site)) return {bit_cast<double>(0x7ffULL << 52), 0};
    double2 line{0, 1};
#pragma unroll
    for (int axis = 1; axis < dimensions; ++axis) {
      if (axis == Tile::axis) continue;
      line.x += fetch(arguments.pointer<double>(Shape::Squares::at(axis)) + site.at[axis]);
      if (Shape::Weights::at(axis) >= 0)
        line.y *= fetch(arguments.pointer<double>(Shape::Weights::at(axis)) + site.at[axis]);
    }
    return line;
  }

  /// How many steps have a k² below `limit`. Single precision finds the nearest, and double
  /// decides.
  __forceinline__ static int steps_below(double limit) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(fmaxf(float(limit), 0)));
    const int nearest = __float2int_rn(fminf(fmaxf(root - float(Shape::start), 0), Shape::steps));
    const double k = nearest + Shape::start;
    return min(nearest + (k * k < limit), Shape::steps);
  }

  __forceinline__ static double sum_of(int slot, double least, double beyond) {
    constexpr double highest = Shape::start + Shape::steps - 1;
    const double2 line = lines()[slot];
    if (!(line.x < beyond && least - line.x <= highest * highest)) return 0;
    Real sum = 0;
    const int end = steps_below(beyond - line.x);
#pragma unroll 2
    for (int step = steps_below(least - line.x); step < end; ++step) {
      if constexpr (Shape::wraps) {
        const Complex both = reinterpret_cast<const Complex*>(powers(slot))[step];
        sum += both.x + both.y;
      } else {
        sum += powers(slot)[step];
      }
    }
    return sum * line.y;
  }

  __forceinline__ void run() const {
    const TileKernel<Tile> tile{arguments, blockIdx.x};
    Complex values[Tile::registers] = {};
    tile.gather(tile.source(0), values);
    if constexpr (Tile::ahead > 0) tile.prefetch(blockIdx.x + Tile::ahead, 0);
    tile.template finish<typename Tile::First>(values, *this);
    if (const int slot = threadIdx.x; slot < Tile::lines) {
      lines()[slot] = describe_line(slot);
      // These have no mirror image.
      if (Shape::wraps) powers(slot)[1] = 0;
      if (Shape::wraps && Tile::First::OutWindow::size % 2 == 0)
        powers(slot)[2 * Shape::steps - 1] = 0;
    }
    __syncthreads();
    if (blockIdx.x < Shape::rows * Shape::blocks) sum_lines();
  }

  __forceinline__ void sum_lines() const {
    constexpr int threads = Tile::block_threads, team = Shape::team;
    const unsigned warp = threadIdx.x < threads / 32 * 32 ? whole_warp : (1U << threads % 32) - 1;
    const double* thresholds = arguments.pointer<double>(Shape::thresholds);
    double* partials = arguments.pointer<double>(Shape::partials) + blockIdx.x % Shape::blocks +
                       Index{blockIdx.x / Shape::blocks} * Shape::shells * Shape::blocks;
#pragma unroll 1
    for (int first = 0; first < Shape::shells; first += threads / team) {
      const int shell = first + threadIdx.x / team;
      double sum = 0;
      if (shell < Shape::shells) {
        const double least = fetch(thresholds + shell), beyond = fetch(thresholds + shell + 1);
#pragma unroll 4
        for (int slot = 0; slot < Tile::lines; slot += team)
          sum += sum_of(slot + threadIdx.x % team, least, beyond);
      }
#pragma unroll
      for (int distance = 1; distance < team; distance *= 2)
        sum += __shfl_xor_sync(warp, sum, distance);
      if (shell < Shape::shells && threadIdx.x % team == 0)
        partials[Index{shell} * Shape::blocks] = sum;
    }
  }
};

/// All lanes call it. Those whose `key` is outside the window add nothing.
template <int width>
__forceinline__ void add_in_order(double* sums, int key, double term) {
  const unsigned lane = threadIdx.x % 32;
  const unsigned up_to_mine = whole_warp >> (31 - lane);
  const int before = __shfl_up_sync(whole_warp, key, 1);
  const unsigned rises = __ballot_sync(whole_warp, key > before);
  const unsigned falls = __ballot_sync(whole_warp, key < before);
  // The last of some neighbours with one key gets their sum.
  const unsigned starts = rises | falls | 1;
  const int behind = lane - (31 - __clz(starts & up_to_mine));
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const double other = __shfl_up_sync(whole_warp, term, distance);
    if (distance <= behind) term += other;
  }
  const bool adds = (lane == 31 || (starts >> (lane + 1) & 1) != 0) && unsigned(key) < width;
  // While the keys only rise or only fall, none comes twice.
  const unsigned turns = __popc(rises) < __popc(falls) ? rises : falls;
  for (int round = 0; round <= __popc(turns); ++round) {
    if (adds && __popc(turns & up_to_mine) == round) sums[key] += term;
    __syncwarp();
  }
}

/// For an array in the scratch. Each warp has sums of its own in shared memory.
template <class Shape>
__forceinline__ void sum_shells(const Arguments& arguments) {
  using Source = typename Shape::Source;
  constexpr int warps = Shape::threads / 32;
  constexpr int ahead = Shape::fields == 1 ? 4 : 1;
  __shared__ double sums[warps][Shape::width];
  const int block = blockIdx.x % Shape::blocks;
  const int window = blockIdx.x / Shape::blocks;
  const int row = window / Shape::windows;
  const int first_shell = window % Shape::windows * Shape::width;
  double* own = sums[threadIdx.x / 32];
  for (int shell = threadIdx.x % 32; shell < Shape::width; shell += 32) own[shell] = 0;
  __syncwarp();

  for (unsigned first = block * ahead; Index(first) * Shape::threads < Shape::points;
       first += Shape::blocks * ahead) {
    Site sites[ahead];
    bool inside[ahead];
    Fields<typename Source::Value, Shape::fields> values[ahead] = {};
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      inside[i] = Shape::Order::find(first + i, Shape::threads, threadIdx.x, sites[i]);
#pragma unroll
      for (int field = 0; field < Shape::fields; ++field) {
        const Site site = sites[i].with(0, Shape::fields == 1 ? row : field);
        if (inside[i]) values[i].values[field] = *locate<Source>(arguments, site);
      }
    }
#pragma unroll
    for (int i = 0; i < ahead; ++i) {
      const auto terms = Shape::terms(arguments, sites[i], values[i]);
      double term = terms.values[1];
#pragma unroll
      for (int other = 1; Shape::fields > 1 && other < Shape::rows; ++other) {
        if (other == row) term = terms.values[Shape::fields > 1 ? other + 1 : 1];
      }
      add_in_order<Shape::width>(own, inside[i] ? int(terms.values[0]) - first_shell : -1, term);
    }
  }

  __syncthreads();
  double* partials = locate<typename Shape::Destination>(arguments, Site{});
  for (int shell = threadIdx.x; shell < Shape::width; shell += Shape::threads) {
    double sum = 0;
#pragma unroll
    for (int warp = 0; warp < warps; ++warp) sum += sums[warp][shell];
    partials[(window * Shape::width + shell) * Shape::blocks + block] = sum;
  }
}

/// One block for each sum.
template <class Shape>
__forceinline__ void total_shells(const Arguments& arguments) {
  __shared__ double sums[Shape::threads];
  const Index place =
      blockIdx.x / Shape::shells * Shape::windows * Shape::width + blockIdx.x % Shape::shells;
  const double* partials =
      locate<typename Shape::Source>(arguments, Site{}) + place * Shape::blocks;
  double sum = 0;
#pragma unroll 8
  for (int block = threadIdx.x; block < Shape::blocks; block += Shape::threads) {
    sum += partials[block];
  }
  sums[threadIdx.x] = sum;
  for (int half = Shape::threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    locate<typename Shape::Destination>(arguments, Site{})[blockIdx.x] += sums[0];
}

}  // namespace weft::device
