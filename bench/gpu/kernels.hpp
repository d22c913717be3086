#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

// Hand-written kernels for the peers and the checks. They run on the default stream.

namespace bench {

/// Values in [-1, 1), or any byte.
template <class T>
void fill_random(T* values, std::size_t count);

/// In the L2 norm, relative to `expected`.
template <class Real>
double relative_difference(const Real* found, const Real* expected, std::size_t count);

/// Whole units of 16 bytes. In a graph, CUDA's own copy is up to a third slower.
void copy_on(cudaStream_t stream, const void* from, void* to, std::size_t bytes);

/// `count` is a multiple of 4.
void convert_samples(const std::int8_t* samples, float* values, std::size_t count);

/// Complex `rows` by `columns`, times one complex factor per column, stored transposed.
void filter_and_transpose(const float* spectra, const float* filter, float* result, int rows,
                          int columns);

/// The squared magnitudes of complex `rows` by `columns`, summed over the rows.
void sum_power(const float* spectra, float* power, int rows, std::size_t columns);

/// Divides a complex cube by one plus the squared frequency. `n` is even.
void screen(float* spectrum, int n);

}  // namespace bench
