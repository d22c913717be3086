#pragma once

#include <optional>
#include <span>
#include <string>

/// A function of nvrtc.h in the library that Weft loads. It throws if there is none.
#define WEFT_NVRTC_FUNCTION(function) \
  reinterpret_cast<decltype(&function)>(::weft::detail::nvrtc_symbol(#function))

namespace weft::detail {

void* nvrtc_symbol(const char* name);

struct SourceFile {
  const char* name;
  const char* text;
};

struct Compilation {
  /// Empty if the source did not compile.
  std::string binary;
  std::string log;
};

/// Loads NVRTC, once. Says why it cannot be used, or nothing.
std::optional<std::string> nvrtc_obstacle();
/// The same for a GPU of this compute capability, such as 90.
std::optional<std::string> nvrtc_obstacle(int architecture);

/// Compiles all of `source` as device code, for a compute capability such as 90. It gives machine
/// code, or PTX for a GPU that is newer than the compiler. It needs no GPU. A `plain` source
/// uses neither textures nor the device runtime, which lets it compile sooner.
Compilation compile_cuda(const std::string& source, std::span<const SourceFile> headers,
                         int architecture, bool plain = false);

}  // namespace weft::detail
