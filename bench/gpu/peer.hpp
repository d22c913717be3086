#pragma once

#include <cufftXt.h>

#include <functional>
#include <string>
#include <vector>

#include "weft/weft.hpp"

namespace bench {

using weft::Index;

/// A cuFFT plan for dense arrays, on the default stream.
class Cufft {
 public:
  /// A device function with cuFFT's signature, linked in as an LTO callback.
  struct Callback {
    const char* source;
    const char* name;
    cufftXtCallbackType type;
    void* user_data;
  };

  Cufft(std::vector<long long> lengths, cufftType type, long long batch = 1,
        std::vector<Callback> callbacks = {});
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;
  ~Cufft();

  void set_stream(cudaStream_t stream) const;
  void run(void* input, void* output, int direction = CUFFT_FORWARD) const;

 private:
  cufftHandle handle_ = 0;
  std::vector<Callback> callbacks_;
  std::vector<std::string> programs_;
};

/// The median milliseconds of each job, by device events. The jobs take turns.
std::vector<double> time_jobs(const std::vector<std::function<void()>>& jobs);

/// A stream that can be captured, and that waits for the default stream as that does for it.
cudaStream_t job_stream();

/// The same for jobs on that stream. They are replayed from graphs, so the host's time is left out.
std::vector<double> time_graphs(const std::vector<std::function<void()>>& jobs);

template <class T>
weft::Array<T> gpu_array(Index count) {
  return weft::Array<T>(weft::Layout::dense(weft::Box::of_shape({count})), weft::Device::gpu);
}

inline weft::Options on_gpu(weft::Options options = {}) {
  options.device = weft::Device::gpu;
  options.require_device = true;
  return options;
}

/// Throws if two results differ by more than rounding explains.
template <class Real>
double checked_difference(const void* found, const void* expected, Index reals);

// The benchmarks. Each prints a table.
void run_transforms(const std::vector<Index>& sizes);
void run_wide(Index seed);
void run_first_plan(Index n);
void run_spectrometer(Index length);
void run_sweeps(const std::vector<Index>& sizes);
void run_convolution(Index n);
void run_cosine(Index n);
void run_signal(Index rows);

}  // namespace bench
