#pragma once

#include <array>
#include <string>
#include <vector>

#include "cpu/memory/lookahead.hpp"
#include "geometry/axis_set.hpp"
#include "program/runner.hpp"
#include "program/stage.hpp"

// A stage is a loop over blocks. Each block goes through a list of passes, and between two passes
// it lies in a scratch buffer that fits a cache.

namespace weft::detail::cpu {

/// What a pass needs to know about the block in hand.
struct Block {
  const Addresses& addresses;
  /// Along an axis that blocks do not cut, it spans every index.
  Box box;
  std::array<std::byte*, 2> buffers;
  /// Whether the last pass should write past the caches.
  bool stream;
  /// The axis along which the next block most likely follows, for prefetching, or -1.
  int next_axis;
  /// Whether no block came before it on this thread, to prefetch for it.
  bool first = false;
};

/// What a pass reads or writes: the stage's own pieces, or a scratch buffer.
struct Side {
  Box box;
  Element element;
  /// A scratch buffer is one piece that spans the box, though it only holds one block at a time.
  std::vector<Piece> pieces;
  int buffer = -1;
  /// Beyond the L2 cache, and if so, whether in a last cache that needs no prefetches.
  bool far = false;
  bool cached = false;
  /// A thread's share of it would fill the L2 cache. Less is far only if other cores had it.
  bool large = false;

  bool fetched() const { return far && !cached; }
  Index element_bytes() const { return static_cast<Index>(element.bytes); }

  std::byte* locate(const Block& block, const Piece& piece, const Indices& point) const {
    Index offset = 0;
    for (int axis = buffer < 0 ? 1 : 0; axis < point.size(); ++axis) {
      Index origin = piece.box.lower[axis];
      if (buffer >= 0 && block.box.lower[axis] > origin) origin = block.box.lower[axis];
      offset += (point[axis] - origin) * piece.strides[axis];
    }
    return (buffer < 0 ? block.addresses.locate(piece, point[0], element.bytes)
                       : block.buffers[buffer]) +
           offset * element_bytes();
  }
};

/// Who runs a pass.
struct Worker {
  std::byte* work;
  /// 1 unless the pass is `threaded`.
  int threads;
  Lookahead& ahead;
};

class Pass {
 public:
  virtual ~Pass() = default;

  /// Does `part`, which is the block or some of it.
  virtual void run(const Block& block, const Box& part, const Worker& worker) const = 0;
  virtual Index work_bytes(int /*threads*/) const { return 0; }
  virtual bool threaded() const { return false; }
  /// For how long it serves the `Lookahead` during one block.
  virtual Index legs() const { return 0; }
  /// Its passes over main memory.
  virtual int sweeps() const { return 1; }
  virtual std::string describe() const = 0;
};

/// A part of a pass in which the same pieces take part throughout.
struct Region {
  Box box;
  /// Numbers of pieces.
  std::vector<int> inputs;
  std::vector<int> outputs;
};

/// Cuts the input's box wherever a piece of either side ends, except along the `whole` axes.
std::vector<Region> cut_regions(const Side& input, const Side& output, AxisSet whole);

/// Narrows `box` to `bounds`, and tells whether anything is left.
inline bool narrow(Box& box, const Box& bounds) {
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    if (bounds.lower[axis] > box.lower[axis]) box.lower[axis] = bounds.lower[axis];
    if (bounds.upper[axis] < box.upper[axis]) box.upper[axis] = bounds.upper[axis];
    if (box.extent(axis) <= 0) return false;
  }
  return true;
}

}  // namespace weft::detail::cpu
