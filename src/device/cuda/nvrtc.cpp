#include "device/cuda/nvrtc.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/environment.hpp"
#include "device/cuda/driver.hpp"
#include "device/library.hpp"

#define WEFT_NVRTC(function, ...) check_nvrtc(WEFT_NVRTC_FUNCTION(function)(__VA_ARGS__), #function)

namespace weft::detail {
namespace {

const Library& nvrtc_library() {
  constexpr const char* variable = "WEFT_NVRTC_LIBRARY";
  static const Library library = driver_predates_cuda_13()
                                     ? Library({"libnvrtc.so.12"}, variable)
                                     : Library({"libnvrtc.so.13", "libnvrtc.so.12"}, variable);
  return library;
}

void check_nvrtc(nvrtcResult result, const char* call) {
  if (result == NVRTC_SUCCESS) return;
  fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::device, call,
       " failed: ", WEFT_NVRTC_FUNCTION(nvrtcGetErrorString)(result));
}

/// The newest architecture that the compiler knows and the GPU runs.
int known_architecture(int architecture) {
  int count = 0;
  WEFT_NVRTC(nvrtcGetNumSupportedArchs, &count);
  std::vector<int> known(count);
  WEFT_NVRTC(nvrtcGetSupportedArchs, known.data());
  const auto newer = std::upper_bound(known.begin(), known.end(), architecture);
  if (newer == known.begin()) {
    fail(ErrorCode::unavailable, nvrtc_library().path(), " no longer supports compute capability ",
         architecture / 10, ".", architecture % 10);
  }
  return *(newer - 1);
}

std::string toolkit_headers() {
  auto root = environment_text("CUDA_HOME");
  if (!root) root = environment_text("CUDA_PATH");
  return root.value_or("/usr/local/cuda") + "/include";
}

}  // namespace

void* nvrtc_symbol(const char* name) { return nvrtc_library().require(name); }

std::optional<std::string> nvrtc_obstacle() {
  if (nvrtc_library()) return std::nullopt;
  return concat("no NVRTC: ", nvrtc_library().problem());
}

std::optional<std::string> nvrtc_obstacle(int architecture) try {
  if (auto obstacle = nvrtc_obstacle()) return obstacle;
  known_architecture(architecture);
  return std::nullopt;
} catch (const Error& error) {
  return error.what();
}

Compilation compile_cuda(const std::string& source, std::span<const SourceFile> headers,
                         int architecture, bool plain) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const SourceFile& header : headers) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  WEFT_NVRTC(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu",
             static_cast<int>(headers.size()), texts.data(), names.data());
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, WEFT_NVRTC_FUNCTION(nvrtcDestroyProgram));

  const int known = known_architecture(architecture);
  const bool native = known == architecture;
  const std::string target = concat(native ? "-arch=sm_" : "-arch=compute_", known);
  const std::string include = "-I" + toolkit_headers();
  std::vector<const char*> options{target.c_str(), include.c_str(), "-std=c++17", "-default-device",
                                   "-w"};
  int major = 0;
  int minor = 0;
  WEFT_NVRTC(nvrtcVersion, &major, &minor);
  if (plain && std::pair(major, minor) >= std::pair(12, 4)) options.push_back("--minimal");
  // Weft has a cache of its own.
  if (std::pair(major, minor) >= std::pair(12, 9)) options.push_back("--no-cache");
  const nvrtcResult result = WEFT_NVRTC_FUNCTION(nvrtcCompileProgram)(
      program, static_cast<int>(options.size()), options.data());

  Compilation compilation;
  std::size_t bytes = 0;
  WEFT_NVRTC(nvrtcGetProgramLogSize, program, &bytes);
  compilation.log.resize(bytes);
  WEFT_NVRTC(nvrtcGetProgramLog, program, compilation.log.data());
  std::erase(compilation.log, '\0');
  if (result != NVRTC_SUCCESS) return compilation;
  if (native) {
    WEFT_NVRTC(nvrtcGetCUBINSize, program, &bytes);
    compilation.binary.resize(bytes);
    WEFT_NVRTC(nvrtcGetCUBIN, program, compilation.binary.data());
  } else {
    WEFT_NVRTC(nvrtcGetPTXSize, program, &bytes);
    compilation.binary.resize(bytes);
    WEFT_NVRTC(nvrtcGetPTX, program, compilation.binary.data());
  }
  return compilation;
}

}  // namespace weft::detail
