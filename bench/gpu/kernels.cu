#include <cmath>

#include "kernels.hpp"

namespace bench {
namespace {

constexpr int threads = 256;
constexpr int tile = 32;

__device__ std::size_t thread_number() { return std::size_t{blockIdx.x} * threads + threadIdx.x; }

unsigned blocks_for(std::size_t count) { return (count + threads - 1) / threads; }

template <class T>
__global__ void fill_kernel(T* values, std::size_t count) {
  const std::size_t i = thread_number();
  std::uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  const double value = static_cast<std::int64_t>(bits ^ bits >> 29) * 0x1p-63;
  if (i < count) values[i] = static_cast<T>(sizeof(T) == 1 ? 127 * value : value);
}

__device__ double sums[2];

template <class Real>
__global__ void difference_kernel(const Real* found, const Real* expected, std::size_t count) {
  double error = 0;
  double size = 0;
  for (std::size_t i = thread_number(); i < count; i += std::size_t{gridDim.x} * threads) {
    const double off = double{found[i]} - expected[i];
    error += off * off;
    size += double{expected[i]} * expected[i];
  }
  atomicAdd(&sums[0], error);
  atomicAdd(&sums[1], size);
}

__global__ void copy_kernel(const float4* from, float4* to, std::size_t count) {
  const std::size_t i = thread_number();
  if (i < count) to[i] = from[i];
}

__global__ void convert_kernel(const char4* samples, float4* values, std::size_t count) {
  const std::size_t i = thread_number();
  if (i >= count) return;
  const char4 four = samples[i];
  constexpr float scale = 1.0F / 127;
  values[i] = {four.x * scale, four.y * scale, four.z * scale, four.w * scale};
}

__global__ void transpose_kernel(const float2* __restrict__ spectra,
                                 const float2* __restrict__ filter, float2* __restrict__ result,
                                 int rows, int columns) {
  __shared__ float2 held[tile][tile + 1];
  const int x = threadIdx.x % tile;
  const int tiles_across = (columns + tile - 1) / tile;
  const int row = blockIdx.x / tiles_across * tile;
  const int column = blockIdx.x % tiles_across * tile;
  if (column + x < columns) {
    const float2 f = filter[column + x];
#pragma unroll
    for (int step = 0; step < tile; step += threads / tile) {
      const int y = step + threadIdx.x / tile;
      const float2 v = spectra[std::size_t(min(row + y, rows - 1)) * columns + column + x];
      held[y][x] = {v.x * f.x - v.y * f.y, v.x * f.y + v.y * f.x};
    }
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < tile; step += threads / tile) {
    const int y = step + threadIdx.x / tile;
    if (column + y < columns && row + x < rows) {
      result[std::size_t(column + y) * rows + row + x] = held[x][y];
    }
  }
}

__global__ void power_kernel(const float2* __restrict__ spectra, float* __restrict__ power,
                             int rows, std::size_t columns) {
  const std::size_t column = thread_number();
  if (column >= columns) return;
  float sum = 0;
#pragma unroll 8
  for (int row = 0; row < rows; ++row) {
    const float2 v = spectra[row * columns + column];
    sum += v.x * v.x + v.y * v.y;
  }
  power[column] = sum;
}

__global__ void screen_kernel(float4* pairs, int n) {
  const auto squared = [n](int index) { return min(index, n - index) * min(index, n - index); };
  const int k = 2 * (blockIdx.x * threads + threadIdx.x);
  if (k >= n) return;
  const int rest = 1 + squared(blockIdx.z) + squared(blockIdx.y);
  const float first = __fdividef(1, rest + squared(k));
  const float second = __fdividef(1, rest + squared(k + 1));
  float4& pair = pairs[((std::size_t{blockIdx.z} * n + blockIdx.y) * n + k) / 2];
  const float4 v = pair;
  pair = {v.x * first, v.y * first, v.z * second, v.w * second};
}

}  // namespace

template <class T>
void fill_random(T* values, std::size_t count) {
  fill_kernel<<<blocks_for(count), threads>>>(values, count);
}
template void fill_random(std::int8_t*, std::size_t);
template void fill_random(float*, std::size_t);
template void fill_random(double*, std::size_t);

template <class Real>
double relative_difference(const Real* found, const Real* expected, std::size_t count) {
  double totals[2] = {};
  cudaMemcpyToSymbol(sums, totals, sizeof totals);
  difference_kernel<<<1024, threads>>>(found, expected, count);
  cudaMemcpyFromSymbol(totals, sums, sizeof totals);
  return std::sqrt(totals[0] / totals[1]);
}
template double relative_difference(const float*, const float*, std::size_t);
template double relative_difference(const double*, const double*, std::size_t);

void copy_on(cudaStream_t stream, const void* from, void* to, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(float4);
  copy_kernel<<<blocks_for(count), threads, 0, stream>>>(static_cast<const float4*>(from),
                                                         static_cast<float4*>(to), count);
}

void convert_samples(const std::int8_t* samples, float* values, std::size_t count) {
  convert_kernel<<<blocks_for(count / 4), threads>>>(reinterpret_cast<const char4*>(samples),
                                                     reinterpret_cast<float4*>(values), count / 4);
}

void filter_and_transpose(const float* spectra, const float* filter, float* result, int rows,
                          int columns) {
  const int tiles = (rows + tile - 1) / tile * ((columns + tile - 1) / tile);
  transpose_kernel<<<tiles, threads>>>(reinterpret_cast<const float2*>(spectra),
                                       reinterpret_cast<const float2*>(filter),
                                       reinterpret_cast<float2*>(result), rows, columns);
}

void sum_power(const float* spectra, float* power, int rows, std::size_t columns) {
  power_kernel<<<blocks_for(columns), threads>>>(reinterpret_cast<const float2*>(spectra), power,
                                                 rows, columns);
}

void screen(float* spectrum, int n) {
  screen_kernel<<<dim3(blocks_for(n / 2), n, n), threads>>>(reinterpret_cast<float4*>(spectrum), n);
}

}  // namespace bench
