#pragma once

#include <vector>

#include "device/selection.hpp"
#include "program/program.hpp"
#include "program/runner.hpp"
#include "weft/buffer.hpp"

namespace weft::detail {

/// The arrays of one call.
class Arguments {
 public:
  /// Makes room for the longest list of separate arrays, so that `bind` need not allocate.
  void reserve(const std::vector<Program>& programs);

  /// Refuses buffers that do not suit program `number`.
  void bind(const std::vector<Program>& programs, int number, const Buffer& source,
            const Buffer& target, bool in_place, const DeviceChoice& device);

  /// Refuses the arrays of `bind` if they reach into the workspace.
  void check_outside(std::span<const std::byte> workspace, const Program& program) const;

  Addresses addresses() const;

 private:
  /// The memory of one array.
  struct Range {
    const std::byte* begin;
    const std::byte* end;
    bool written;
    std::size_t entry;
  };

  static const Side& side_of(const Range& range, const Program& program) {
    return range.written ? program.target : program.source;
  }
  void check_overlap(const Program& program, bool in_place);
  static void check_pair(const Range& a, const Range& b, const Program& program, bool in_place);

  std::vector<std::byte*> sources_;
  std::vector<std::byte*> targets_;
  std::vector<Range> ranges_;
};

/// What one array needs to hold either side of any program.
std::size_t in_place_bytes(const std::vector<Program>& programs);

}  // namespace weft::detail
