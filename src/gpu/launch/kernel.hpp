#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "device/cuda/driver.hpp"
#include "program/runner.hpp"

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
  /// It may start while the kernel before it ends. Not if it fetches memory that that one may
  /// write, since the compiler is free to move a fetch ahead of the wait.
  bool early = true;
};

/// A kernel for one GPU. It is taken from the disk cache or the compiler when it is first needed.
class Kernel {
 public:
  /// For the current GPU. Equal sources share one.
  static std::shared_ptr<const Kernel> of(const KernelSource& source);

  Kernel(KernelSource source, const GpuProperties& gpu) : source_(std::move(source)), gpu_(gpu) {}
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  /// From any thread, also while a graph is being captured.
  void load() const;
  bool loaded() const { return function_ != nullptr; }

  /// `words` has the size that the source declares.
  void launch(const Launch& launch, std::span<Index> words, Stream stream) const;
  /// A GPU that is shared or partitioned may have too few multiprocessors.
  bool has_room_for_cluster(const Launch& launch) const;
  /// Whether it was compiled, and the disk cache did not take it.
  bool uncached() const { return loaded() && !cached_; }

 private:
  void load_module() const;

  KernelSource source_;
  const GpuProperties& gpu_;
  mutable std::mutex mutex_;
  mutable CUmodule module_ = nullptr;
  mutable std::atomic<CUfunction> function_ = nullptr;
  mutable bool cached_ = false;
};

/// Adds the loading of a kernel to a runner's preparations.
void add_loading(const std::shared_ptr<const Kernel>& kernel, Preparations& preparations);

/// A copy on the current GPU.
std::shared_ptr<void> upload(std::span<const std::byte> bytes);

inline Index word_of(const void* pointer) { return reinterpret_cast<Index>(pointer); }

}  // namespace weft::detail
