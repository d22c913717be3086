#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "device/cuda/driver.hpp"
#include "weft/indices.hpp"

namespace weft::detail {

/// Source that may include the files of gpu/kernels, and defines `weft_kernel`.
struct KernelSource {
  std::string text;
  /// The user's callbacks in it, for an error message. Empty if there are none.
  std::string callbacks;
  /// The blocks of each thread-block cluster, or 0.
  int cluster = 0;
};

/// Needs no GPU. Throws `ErrorCode::callback` with the compiler's log if the user's code fails.
std::string compile_kernel(const KernelSource& source, int architecture);

struct Launch {
  Index blocks = 1;
  int threads = 1;
  std::size_t shared_bytes = 0;
};

/// A kernel loaded on one GPU.
class Kernel {
 public:
  /// For the current GPU: one that is in use already, or else from the disk cache or the compiler.
  static std::shared_ptr<const Kernel> of(const KernelSource& source);

  Kernel(CUmodule module, bool cached);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// `words` has the size that the source declares.
  void launch(const Launch& launch, std::span<Index> words, Stream stream) const;
  /// A GPU that is shared or partitioned may have too few multiprocessors.
  bool has_room_for_cluster(const Launch& launch) const;
  /// Whether the disk cache holds it.
  bool cached() const { return cached_; }

 private:
  CUmodule module_;
  CUfunction function_ = nullptr;
  int gpu_;
  bool cached_;
};

/// A copy on the current GPU.
std::shared_ptr<void> upload(std::span<const std::byte> bytes);

inline Index word_of(const void* pointer) { return reinterpret_cast<Index>(pointer); }

}  // namespace weft::detail
