#pragma once

#include <cstddef>
#include <memory>

#include "device/cuda/driver.hpp"
#include "device/gpus.hpp"

// Owners of driver objects. Each is made on the current GPU, and may be dropped on any thread.

namespace weft::detail {

class Event {
 public:
  /// `flags` may add `CU_EVENT_INTERPROCESS`.
  explicit Event(unsigned flags = 0);
  /// Another process's event.
  explicit Event(const CUipcEventHandle& handle);

  CUipcEventHandle export_handle() const;
  void record(Stream stream) const;
  /// Later work on `stream` waits for what the latest `record` took in.
  void delay(Stream stream) const;
  bool done() const;

 private:
  std::shared_ptr<CUevent_st> event_;
};

/// A stream that does not wait for the default stream, and whose kernels go first.
std::shared_ptr<void> make_side_stream();

/// Waits for all work of this process on a GPU, and ignores errors.
void drain_gpu(int number) noexcept;

}  // namespace weft::detail
