#pragma once

#include <optional>
#include <span>
#include <string>

namespace weft::detail {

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

/// Compiles all of `source` as device code, for a compute capability such as 90. It gives machine
/// code, or PTX for a GPU that is newer than the compiler. It needs no GPU.
Compilation compile_cuda(const std::string& source, std::span<const SourceFile> headers,
                         int architecture);

}  // namespace weft::detail
