#include "peer.hpp"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>
#include <stdexcept>

#include "kernels.hpp"

namespace bench {
namespace {

void require(int status, const char* what) {
  if (status != 0) throw std::runtime_error(what + (" failed with " + std::to_string(status)));
}

std::string lto_program(const char* source) {
  int major = 0;
  int minor = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
  const std::string target = "-arch=compute_" + std::to_string(10 * major + minor);
  const std::array options{target.c_str(), "-dlto", "-rdc=true"};
  nvrtcProgram program = nullptr;
  require(nvrtcCreateProgram(&program, source, "callback.cu", 0, nullptr, nullptr), "NVRTC");
  require(nvrtcCompileProgram(program, options.size(), options.data()), "compiling a callback");
  std::size_t bytes = 0;
  nvrtcGetLTOIRSize(program, &bytes);
  std::string code(bytes, '\0');
  nvrtcGetLTOIR(program, code.data());
  nvrtcDestroyProgram(&program);
  return code;
}

double time_once(const std::function<void()>& job, int repeats) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (int repeat = 0; repeat < repeats; ++repeat) job();
  cudaEventRecord(stop);
  require(cudaEventSynchronize(stop), "a timed job");
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return milliseconds / static_cast<double>(repeats);
}

}  // namespace

Cufft::Cufft(std::vector<long long> lengths, cufftType type, long long batch,
             std::vector<Callback> callbacks)
    : callbacks_(std::move(callbacks)) {
  require(cufftCreate(&handle_), "cufftCreate");
  programs_.reserve(callbacks_.size());
  for (Callback& callback : callbacks_) {
    const std::string& code = programs_.emplace_back(lto_program(callback.source));
    require(cufftXtSetJITCallback(handle_, callback.name, code.data(), code.size(), callback.type,
                                  &callback.user_data),
            "cufftXtSetJITCallback");
  }
  std::size_t work = 0;
  require(cufftMakePlanMany64(handle_, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                              0, nullptr, 1, 0, type, batch, &work),
          "cufftMakePlanMany64");
}

Cufft::~Cufft() { cufftDestroy(handle_); }

void Cufft::set_stream(cudaStream_t stream) const {
  require(cufftSetStream(handle_, stream), "cufftSetStream");
}

void Cufft::run(void* input, void* output, int direction) const {
  require(cufftXtExec(handle_, input, output, direction), "cufftXtExec");
}

std::vector<double> time_jobs(const std::vector<std::function<void()>>& jobs) {
  constexpr int batches = 5;
  constexpr double batch_milliseconds = 10;
  std::vector<int> repeats;
  for (const auto& job : jobs) {
    job();
    repeats.push_back(std::clamp(static_cast<int>(batch_milliseconds / time_once(job, 1)), 1, 500));
  }
  std::vector<std::array<double, batches>> times(jobs.size());
  for (int batch = 0; batch < batches; ++batch) {
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      times[job][batch] = time_once(jobs[job], repeats[job]);
    }
  }
  std::vector<double> medians;
  for (auto& list : times) {
    std::ranges::sort(list);
    medians.push_back(list[batches / 2]);
  }
  return medians;
}

cudaStream_t job_stream() {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) require(cudaStreamCreate(&stream), "cudaStreamCreate");
  return stream;
}

std::vector<double> time_graphs(const std::vector<std::function<void()>>& jobs) {
  constexpr double graph_milliseconds = 0.5;
  std::vector<std::function<void()>> replays;
  std::vector<int> calls;
  for (const auto& job : jobs) {
    job();
    calls.push_back(std::clamp(static_cast<int>(graph_milliseconds / time_once(job, 1)), 1, 20));
    require(cudaStreamBeginCapture(job_stream(), cudaStreamCaptureModeGlobal), "a capture");
    for (int call = 0; call < calls.back(); ++call) job();
    cudaGraph_t graph = nullptr;
    require(cudaStreamEndCapture(job_stream(), &graph), "a capture");
    cudaGraphExec_t replay = nullptr;
    require(cudaGraphInstantiate(&replay, graph), "cudaGraphInstantiate");
    cudaGraphDestroy(graph);
    replays.emplace_back([owner = std::shared_ptr<CUgraphExec_st>(replay, cudaGraphExecDestroy)] {
      require(cudaGraphLaunch(owner.get(), nullptr), "cudaGraphLaunch");
    });
  }
  std::vector<double> times = time_jobs(replays);
  for (std::size_t job = 0; job < jobs.size(); ++job) times[job] /= calls[job];
  return times;
}

template <class Real>
double checked_difference(const void* found, const void* expected, Index reals) {
  const double difference = relative_difference(static_cast<const Real*>(found),
                                                static_cast<const Real*>(expected), reals);
  if (difference <= (sizeof(Real) == 4 ? 1.5e-6 : 3e-15)) return difference;
  std::ostringstream text;
  text << "the results differ by " << difference;
  throw std::runtime_error(text.str());
}
template double checked_difference<float>(const void*, const void*, Index);
template double checked_difference<double>(const void*, const void*, Index);

}  // namespace bench
