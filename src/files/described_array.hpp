#pragma once

#include <memory>

#include "comm/channel.hpp"
#include "weft/buffer.hpp"

// Arguments that tell their own layout and element, as those of copies and files do.

namespace weft::detail {

inline bool has_points(const Buffer& array) { return array.layout->size() > 0; }

inline std::size_t spanned_bytes(const Buffer& array) {
  return static_cast<std::size_t>(array.layout->size()) * array.element->bytes;
}

void check_described(const Buffer& array, const char* name);

/// Collective. The dense layout of the smallest array that holds all ranks' parts.
Layout enclosing_layout(Channel& channel, const Layout& part);

/// Ranks may hold different entries of a batch, so the batch becomes the first axis.
Placement placement_of(const Layout& layout, bool batched);

bool on_gpu(const Buffer& array);

/// A copy on the host of an array on a GPU, gaps included, or else null.
std::shared_ptr<void> host_copy(const Buffer& array);

}  // namespace weft::detail
