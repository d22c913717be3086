#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "weft/device.hpp"

namespace weft::detail {

#ifdef WEFT_HAS_CUDA
inline constexpr bool built_for_gpus = true;
#else
inline constexpr bool built_for_gpus = false;
#endif

/// Where an address lies.
struct Residence {
  enum class Type { pageable, pinned, managed, gpu };
  Type type = Type::pageable;
  int number = host_device;
};

/// What device choice and memory need of the driver, so that they compile without its headers.
class Gpus {
 public:
  virtual ~Gpus() = default;

  virtual int count() const = 0;
  virtual std::string name(int number) const = 0;
  /// Why Weft's kernels cannot run on this GPU, or nothing.
  virtual std::optional<std::string> obstacle(int number) const = 0;
  /// The same in every process, whatever the GPU's number.
  virtual std::string uuid(int number) const = 0;
  /// The GPU that is current on this thread, or `host_device`.
  virtual int current() const = 0;
  virtual void make_current(int number) const = 0;
  virtual void push(int number) const = 0;
  virtual void pop() const noexcept = 0;
  virtual Residence residence(const void* data) const = 0;
  virtual void free(void* data, int number) const noexcept = 0;

  // These act on the current GPU.
  virtual MemoryInfo memory() const = 0;
  virtual void* allocate(std::size_t bytes) const = 0;
  virtual void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream) const = 0;
  virtual void queue_zero(void* data, std::size_t bytes, Stream stream) const = 0;
  virtual void synchronize(Stream stream) const = 0;
  virtual bool capturing(Stream stream) const = 0;
};

/// Starts the driver. Says why no GPU can be used, or nothing.
std::optional<std::string> gpu_obstacle();
/// Null unless Weft or the application has started the driver. It is cheap, and starts nothing.
const Gpus* started_gpus();

/// Host memory that the current GPU can use. Only if `built_for_gpus`.
std::shared_ptr<void> allocate_pinned(std::size_t bytes);

}  // namespace weft::detail
