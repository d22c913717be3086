#pragma once

#include "operations.cuh"
#include "walk.cuh"

// Sums into shells without atomics, and so in a fixed order. Each of the `rows` of sums is cut
// into `windows` of `width` shells. For each window, `blocks` blocks share all points; each warp
// has sums of its own in shared memory. A second kernel adds up the blocks' partial sums.

namespace weft::device {

constexpr unsigned whole_warp = 0xffffffff;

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
  const int place =
      blockIdx.x / Shape::shells * Shape::windows * Shape::width + blockIdx.x % Shape::shells;
  const double* partials =
      locate<typename Shape::Source>(arguments, Site{}) + place * Shape::blocks;
  double sum = 0;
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
