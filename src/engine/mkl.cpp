#include <cstdlib>

#include "base/fail.hpp"
#include "device/library.hpp"
#include "engine/cpu_libraries.hpp"

namespace weft::detail {
namespace {

/// The few functions of MKL's DFT interface, declared here so that building needs no MKL.
struct MklApi {
  static constexpr int forward_scale = 4;
  static constexpr int backward_scale = 5;
  static constexpr int placement = 11;
  static constexpr int thread_limit = 27;
  static constexpr int complex_domain = 32;
  static constexpr int in_place = 43;
  static constexpr int out_of_place = 44;
  static constexpr int sequential_layer = 1;

  explicit MklApi(const Library& library) {
    library.bind(create_single, "DftiCreateDescriptor_s_1d");
    library.bind(create_double, "DftiCreateDescriptor_d_1d");
    library.bind(set, "DftiSetValue");
    library.bind(commit, "DftiCommitDescriptor");
    library.bind(forward, "DftiComputeForward");
    library.bind(backward, "DftiComputeBackward");
    library.bind(destroy, "DftiFreeDescriptor");
    library.bind(message, "DftiErrorMessage");
    // MKL's default would start a second OpenMP runtime. This has no effect once MKL is in use.
    if (std::getenv("MKL_THREADING_LAYER") == nullptr) {
      int (*set_layer)(int) = nullptr;
      library.bind(set_layer, "MKL_Set_Threading_Layer");
      set_layer(sequential_layer);
    }
  }

  void check(long status) const {
    if (status != 0) fail(ErrorCode::unavailable, "MKL: ", message(status));
  }

  long (*create_single)(void** descriptor, int domain, long length) = nullptr;
  long (*create_double)(void** descriptor, int domain, long length) = nullptr;
  long (*set)(void* descriptor, int parameter, ...) = nullptr;
  long (*commit)(void* descriptor) = nullptr;
  long (*forward)(void* descriptor, const void* input, ...) = nullptr;
  long (*backward)(void* descriptor, const void* input, ...) = nullptr;
  long (*destroy)(void** descriptor) = nullptr;
  const char* (*message)(long status) = nullptr;
};

const Library& mkl_library() {
  static const Library library(
      {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so.1", "libmkl_rt.so"}, "WEFT_MKL_LIBRARY");
  return library;
}

const MklApi& mkl_api() {
  static const MklApi api(mkl_library());
  return api;
}

using Descriptor = std::unique_ptr<void, void (*)(void*)>;

Descriptor make_descriptor(const cpu::CoreSpec& spec, int placement) {
  const MklApi& api = mkl_api();
  void* handle = nullptr;
  const auto create =
      spec.precision == ElementType::float32 ? api.create_single : api.create_double;
  api.check(create(&handle, MklApi::complex_domain, spec.length));
  Descriptor descriptor(handle, [](void* owned) { mkl_api().destroy(&owned); });
  api.check(api.set(handle, MklApi::placement, placement));
  api.check(
      api.set(handle, spec.inverse ? MklApi::backward_scale : MklApi::forward_scale, spec.scale));
  api.check(api.set(handle, MklApi::thread_limit, 1L));
  api.check(api.commit(handle));
  return descriptor;
}

class MklFft final : public cpu::CoreFft {
 public:
  explicit MklFft(const cpu::CoreSpec& spec)
      : spec_(spec),
        in_place_(make_descriptor(spec, MklApi::in_place)),
        out_of_place_(make_descriptor(spec, MklApi::out_of_place)) {}

  void run(const cpu::CoreLines& lines, std::byte*, int, cpu::Lookahead&) const override {
    const MklApi& api = mkl_api();
    const auto compute = spec_.inverse ? api.backward : api.forward;
    for (Index line = 0; line < lines.count; ++line) {
      const std::byte* from = lines.from + line * lines.from_stride;
      std::byte* to = lines.to + line * lines.to_stride;
      api.check(to == from ? compute(in_place_.get(), to) : compute(out_of_place_.get(), from, to));
    }
  }

  Index work_bytes(Index, int) const override { return 0; }
  std::string describe() const override { return concat("MKL on ", spec_.length, " points"); }

 private:
  cpu::CoreSpec spec_;
  Descriptor in_place_;
  Descriptor out_of_place_;
};

}  // namespace

std::optional<std::string> mkl_obstacle() {
  if (!mkl_library()) return mkl_library().problem();
  return std::nullopt;
}

std::unique_ptr<cpu::CoreFft> make_mkl_fft(const cpu::CoreSpec& spec) {
  return std::make_unique<MklFft>(spec);
}

}  // namespace weft::detail
