#pragma once

// Shared by the host and the kernels.

namespace weft::device {

enum class Caching {
  normal,
  /// Nothing will use these bytes again, so the cache should drop them first.
  last_use,
};

}  // namespace weft::device
