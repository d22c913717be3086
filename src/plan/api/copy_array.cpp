#include <algorithm>
#include <array>
#include <limits>

#include "base/fail.hpp"
#include "comm/channel.hpp"
#include "device/selection.hpp"
#include "weft/redistribution.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using detail::refuse;

bool has_points(const Buffer& array) { return array.layout->size() > 0; }

std::size_t spanned_bytes(const Buffer& array) {
  return static_cast<std::size_t>(array.layout->size()) * array.element->bytes;
}

void check_described(const Buffer& array, const char* name) {
  if (array.fault != nullptr) refuse(array.fault);
  if (array.layout == nullptr || !array.element) {
    refuse("the ", name, " must be an array or a view, which knows its layout and element");
  }
  const Layout& layout = *array.layout;
  const int dimensions = layout.box.dimensions();
  if (layout.box.upper.size() != dimensions || dimensions > max_dimensions ||
      (!layout.box.empty() && layout.strides.size() != dimensions)) {
    refuse("the layout of the ", name, ", ", layout, ", is malformed");
  }
  if (has_points(array) && array.data == nullptr) refuse("the ", name, " is a null pointer");
  if (array.bytes && *array.bytes < spanned_bytes(array)) {
    refuse("the ", name, " holds ", *array.bytes, " bytes, but its layout spans ",
           spanned_bytes(array));
  }
}

/// Collective. The dense layout of the smallest array that holds all ranks' parts.
Layout enclosing_layout(detail::Channel& channel, const Layout& part) {
  // The axes, the batch, and then each axis' negated lower and its upper bound.
  std::array<Index, 2 + 2 * max_dimensions> largest{};
  std::fill(largest.begin() + 2, largest.end(), std::numeric_limits<Index>::min());
  for (int axis = 0; part.size() > 0 && axis < part.box.dimensions(); ++axis) {
    largest[0] = part.box.dimensions();
    largest[1] = part.first_batch + part.batch;
    largest[2 + 2 * axis] = -part.box.lower[axis];
    largest[3 + 2 * axis] = part.box.upper[axis];
  }
  channel.maximum(largest);
  Box box;
  for (int axis = 0; axis < largest[0]; ++axis) {
    box.lower.push_back(-largest[2 + 2 * axis]);
    box.upper.push_back(largest[3 + 2 * axis]);
  }
  return Layout::dense(box, {}, largest[1]);
}

/// Ranks may hold different entries of a batch, so the batch becomes the first axis.
Placement placement_of(const Layout& layout, bool batched) {
  if (layout.size() == 0) return {.box = Box{}};
  if (!batched) return {.box = layout.box, .strides = layout.strides};
  Placement placement{.box = Box{{layout.first_batch}, {layout.first_batch + layout.batch}},
                      .strides = {layout.batch > 1 ? layout.batch_stride : 1}};
  for (int axis = 0; axis < layout.box.dimensions(); ++axis) {
    placement.box->lower.push_back(layout.box.lower[axis]);
    placement.box->upper.push_back(layout.box.upper[axis]);
    placement.strides.push_back(layout.strides[axis]);
  }
  return placement;
}

bool on_gpu(const Buffer& array) {
  return has_points(array) && !detail::reachable(array.data, detail::DeviceChoice{});
}

/// A copy on the host of an array on a GPU, gaps included, or else null.
std::shared_ptr<void> host_copy(const Buffer& array) {
  if (!on_gpu(array)) return nullptr;
  auto copy = allocate(spanned_bytes(array));
  copy_bytes(copy.get(), array.data, spanned_bytes(array));
  return copy;
}

/// Collective, within the guard of `channel`, which lies on `comm`.
void copy_between(detail::Channel& channel, MPI_Comm comm, const Buffer& source,
                  const Buffer& destination) {
  Index uses_host = 0;
  channel.collectively([&] {
    check_described(source, "source");
    check_described(destination, "destination");
    if (*source.element != *destination.element) {
      refuse("the source and the destination have different elements");
    }
    if (destination.read_only && has_points(destination)) refuse("the destination is read-only");
    for (const Buffer* array : {&source, &destination}) {
      if (has_points(*array) && !on_gpu(*array)) uses_host = 1;
    }
    synchronize();
  });
  channel.maximum({&uses_host, 1});
  const Layout whole = enclosing_layout(channel, *source.layout);
  if (whole.size() == 0) {
    if (enclosing_layout(channel, *destination.layout).size() == 0) return;
    refuse("the source is empty on all ranks, but the destination is not");
  }

  const bool batched = whole.batch > 1;
  const Box space = *placement_of(whole, batched).box;
  const Placement input = placement_of(*source.layout, batched);
  const Placement output = placement_of(*destination.layout, batched);
  channel.checkpoint();
  Redistribution plan(
      comm, space, *source.element, input, output,
      {.device = uses_host != 0 ? Device::cpu : Device::gpu, .require_device = uses_host == 0});
  std::shared_ptr<void> from;
  std::shared_ptr<void> to;
  channel.collectively([&] {
    const Layout& layout = *destination.layout;
    if (!batched && has_points(destination) && (layout.batch != 1 || layout.first_batch != 0)) {
      refuse("the destination has a batch, and the source has none");
    }
    if (uses_host == 0) return;
    from = host_copy(source);
    to = host_copy(destination);
  });
  plan.forward(from ? from.get() : source.data, to ? to.get() : destination.data);
  channel.collectively([&] {
    if (to) copy_bytes(destination.data, to.get(), spanned_bytes(destination));
    synchronize();
  });
}

void gather_on(detail::Channel& channel, MPI_Comm comm, const Buffer& part, int root,
               const std::function<void*(const Layout& whole)>& reserve) {
  channel.collectively([&] {
    check_described(part, "part");
    if (root < 0 || root >= channel.size()) refuse("there is no rank ", root, " to gather on");
  });
  std::array<Index, 2> roots{root, -root};
  channel.maximum(roots);
  if (roots[0] != -roots[1]) refuse("the ranks name different roots to gather on");
  const Layout whole = enclosing_layout(channel, *part.layout);
  const Layout nothing;
  Buffer destination;
  destination.element = part.element;
  destination.layout = channel.rank() == root ? &whole : &nothing;
  channel.collectively([&] {
    if (channel.rank() == root) destination.data = reserve(whole);
  });
  copy_between(channel, comm, part, destination);
}

}  // namespace

void copy_array(MPI_Comm comm, const Buffer& source, const Buffer& destination) {
  detail::Channel channel(comm);
  channel.guard([&] { copy_between(channel, comm, source, destination); });
}

void gather_array(MPI_Comm comm, const Buffer& part, int root,
                  const std::function<void*(const Layout& whole)>& reserve) {
  detail::Channel channel(comm);
  channel.guard([&] { gather_on(channel, comm, part, root, reserve); });
}

}  // namespace weft::inline WEFT_ABI
