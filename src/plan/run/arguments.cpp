#include "plan/run/arguments.hpp"

#include <algorithm>
#include <cstdint>

#include "base/fail.hpp"
#include "plan/run/overlap.hpp"

namespace weft::detail {
namespace {

/// What a call asks of one of its buffers.
struct Demand {
  const char* name;
  const Side& side;
  /// In place, the buffer may also have the type and layout of the other side.
  const Side& alternative;
  Index bytes;
  bool written;
  const DeviceChoice& device;
};

std::string element_text(Element element) {
  if (element.type != ElementType::opaque) return name_of(element.type);
  return concat(element.bytes, "-byte");
}

bool suits(Element given, Element wanted) {
  return given == wanted || (wanted.type == ElementType::opaque && given.bytes == wanted.bytes);
}

bool lies_as(const Layout& given, const Side& side) {
  if (!side.separate) return given.matches(side.layout);
  Layout one = side.layout;
  one.batch = 1;
  return given.matches(one);
}

Index spanned_bytes(const Buffer& view, Element otherwise) {
  return view.layout->size() * static_cast<Index>(view.element.value_or(otherwise).bytes);
}

std::byte* check_array(const Buffer& buffer, const Demand& demand) {
  const Side& side = demand.side;
  const char* name = demand.name;
  auto* data = static_cast<std::byte*>(buffer.data);
  if (buffer.fault != nullptr) refuse(buffer.fault);
  if (side.raw) return data;
  if (buffer.element && !suits(*buffer.element, side.element) &&
      !suits(*buffer.element, demand.alternative.element)) {
    refuse("the ", name, " has ", element_text(*buffer.element), " elements, but the plan needs ",
           element_text(side.element));
  }
  if (buffer.layout != nullptr && !lies_as(*buffer.layout, side) &&
      !lies_as(*buffer.layout, demand.alternative)) {
    refuse("the ", name, " lies in ", *buffer.layout, ", but the plan needs ", side.layout);
  }
  if (demand.bytes == 0) return data;
  // A view tells how far its layout reaches, and nothing of the memory behind that.
  const Index needed = buffer.layout == nullptr || buffer.whole
                           ? demand.bytes
                           : std::min(demand.bytes, spanned_bytes(buffer, side.element));
  if (buffer.bytes && *buffer.bytes < static_cast<std::size_t>(needed)) {
    const std::size_t unit = buffer.element.value_or(side.element).bytes;
    refuse("the ", name, " holds ", *buffer.bytes / unit, " elements, but the plan needs ",
           (static_cast<std::size_t>(needed) + unit - 1) / unit);
  }
  if (data == nullptr) refuse("the ", name, " is a null pointer, but this rank has data");
  if (demand.written && buffer.read_only) refuse("the ", name, " is read-only");
  const std::size_t alignment = size_of(real_type(side.element.type));
  if (alignment > 0 && reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    refuse("the ", name, " is not aligned to ", alignment, " bytes");
  }
  if (!reachable(data, demand.device)) {
    refuse("the ", name, " is not memory that the plan's device (", demand.device.device,
           ") can use");
  }
  return data;
}

void collect_arrays(const Buffer& buffer, const Demand& demand, std::vector<std::byte*>& arrays) {
  arrays.clear();
  if (!demand.side.separate) {
    if (!buffer.entries.empty()) {
      refuse("the ", demand.name, " is a list of arrays, but was not planned as separate");
    }
    arrays.push_back(check_array(buffer, demand));
    return;
  }
  if (demand.bytes == 0) return;
  if (std::ssize(buffer.entries) != demand.side.layout.batch) {
    refuse("the ", demand.name, " must be a list of ", demand.side.layout.batch, " arrays, not ",
           buffer.entries.size());
  }
  for (const Buffer& entry : buffer.entries) arrays.push_back(check_array(entry, demand));
}

}  // namespace

void Arguments::reserve(const std::vector<Program>& programs) {
  Index most = 1;
  for (const Program& program : programs) {
    for (const Side* side : {&program.source, &program.target}) {
      if (side->separate) most = std::max(most, side->layout.batch);
    }
  }
  sources_.reserve(most);
  targets_.reserve(most);
  ranges_.reserve(2 * most);
}

void Arguments::bind(const std::vector<Program>& programs, int number, const Buffer& source,
                     const Buffer& target, bool in_place, const DeviceChoice& device) {
  const Program& program = programs[number];
  for (const char* fault : {source.fault, target.fault}) {
    if (fault != nullptr) refuse(fault);
  }
  if (program.refusal) refuse(*program.refusal);
  const Side& from = program.source;
  const Side& to = program.target;
  // Without the option, one array may still serve both sides where the schedule allows it.
  if (in_place || (source.data == target.data && source.data != nullptr && !to.raw && !from.raw)) {
    const Index both = std::max(from.bytes, to.bytes);
    collect_arrays(source, {"array", from, to, both, false, device}, sources_);
    collect_arrays(target, {"array", to, from, both, true, device}, targets_);
  } else {
    const bool written = program.may_overwrite_source;
    collect_arrays(source, {"source", from, from, from.bytes, written, device}, sources_);
    collect_arrays(target, {"destination", to, to, to.bytes, true, device}, targets_);
  }
  check_overlap(program, in_place);
}

void Arguments::check_overlap(const Program& program, bool in_place) {
  const Side& from = program.source;
  const Side& to = program.target;
  if (in_place && from.bytes > 0 && to.bytes > 0 && sources_ != targets_) {
    refuse("the plan is in place, but the call has two different arrays");
  }
  ranges_.clear();
  for (const bool written : {false, true}) {
    const Side& side = written ? to : from;
    const std::vector<std::byte*>& arrays = written ? targets_ : sources_;
    for (std::size_t entry = 0; entry < arrays.size() && side.bytes > 0 && !side.raw; ++entry) {
      ranges_.push_back({arrays[entry], arrays[entry] + side.bytes, written, entry});
    }
  }
  std::sort(ranges_.begin(), ranges_.end(),
            [](const Range& a, const Range& b) { return std::less()(a.begin, b.begin); });
  for (auto a = ranges_.begin(); a != ranges_.end(); ++a) {
    for (auto b = a + 1; b != ranges_.end() && std::less()(b->begin, a->end); ++b) {
      if (a->written || b->written) check_pair(*a, *b, program, in_place);
    }
  }
}

void Arguments::check_pair(const Range& a, const Range& b, const Program& program, bool in_place) {
  if (a.written != b.written && a.begin == b.begin && a.entry == b.entry) {
    if (in_place || program.in_place_safe) return;
    refuse("the source and the destination are the same array; set the option in_place");
  }
  if (!share_memory(a.begin, side_of(a, program), b.begin, side_of(b, program))) return;
  if (in_place || a.written == b.written) {
    refuse("arrays ", std::min(a.entry, b.entry), " and ", std::max(a.entry, b.entry),
           " of the destination ", a.begin == b.begin ? "are the same" : "overlap");
  }
  refuse("the source and the destination overlap, but are not the same array");
}

void Arguments::check_outside(std::span<const std::byte> workspace, const Program& program) const {
  for (const Range& range : ranges_) {
    if (!share_memory(range.begin, side_of(range, program), workspace)) continue;
    refuse("the ", range.written ? "destination" : "source", " overlaps the workspace");
  }
}

Addresses Arguments::addresses() const {
  return {.input = sources_.empty() ? nullptr : sources_.front(),
          .output = targets_.empty() ? nullptr : targets_.front(),
          .input_arrays = sources_,
          .output_arrays = targets_};
}

std::size_t in_place_bytes(const std::vector<Program>& programs) {
  Index most = 0;
  for (const Program& program : programs) {
    most = std::max({most, program.source.bytes, program.target.bytes});
  }
  return static_cast<std::size_t>(most);
}

}  // namespace weft::detail
