#include <array>

#include "base/fail.hpp"
#include "comm/channel.hpp"
#include "files/described_array.hpp"
#include "weft/redistribution.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using namespace detail;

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
