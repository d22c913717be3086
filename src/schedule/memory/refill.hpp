#pragma once

#include <vector>

#include "program/stage.hpp"
#include "schedule/memory/range_set.hpp"

namespace weft::detail {

/// Part `part` of a box that is cut along the first of `axes`, and along the next where that is too
/// short. Only the extents decide. Parts may be empty.
Box part_of(Box box, const Indices& axes, Index parts, Index part);

/// The axes of a piece from the slowest to the fastest.
Indices slowest_first(const Piece& piece);

/// Plans the moves that fill the caller's array with new contents while the old are still being
/// read from it. The new layout is cut into regions, which are ranges of memory. What arrives for a
/// region waits in memory that has been read, until the region is complete and none of it is
/// unread. Then whatever waits there moves aside, and the region is filled. So it works for any two
/// layouts, and needs about one region of spare memory.
class Refill {
 public:
  struct Contents {
    /// It starts at the array's start, and each axis steps over the whole of the faster ones.
    Piece piece;
    Element element;
  };

  /// `room` is the array's bytes. `spare` is where the spare memory starts in the workspace.
  Refill(const Contents& before, const Contents& after, Index room, int regions,
         const Piece& spare);

  /// These old contents have been read.
  void release(const Box& box);
  /// The stages that take in one round of new contents. After the `last`, all is in its place.
  std::vector<Stage> take(const std::vector<Piece>& arrivals, bool last);
  Index spare_bytes() const { return spare_bytes_; }

 private:
  /// Elements `first` up to `last` of a box that is dense in the new order, from `address` on.
  struct Waiting {
    Box box;
    Index first = 0;
    Index last = 0;
    Index address = 0;
  };
  struct Region {
    Box box;
    Index first = 0;
    Index last = 0;
    Index missing = 0;
    bool filled = false;
    std::vector<Piece> arrived{};
    std::vector<Waiting> waiting{};
  };

  /// Finds free memory for all of `whole`, in as many parts as that takes.
  std::vector<Waiting> lodge(Waiting whole);
  Piece piece_at(Index address, const Box& box) const;
  /// The pieces that hold it.
  std::vector<Piece> pieces_of(const Waiting& waiting) const;
  Index end_of(const Waiting& waiting) const;
  Stage vacate(const Region& region);
  Stage fill(Region& region);

  Contents before_;
  Contents after_;
  Index size_;
  Index room_;
  Indices order_;
  Piece spare_;
  /// Addresses from here on stand for the spare memory.
  Index spare_start_;
  Index spare_bytes_ = 0;
  RangeSet unread_;
  RangeSet free_;
  std::vector<Region> regions_;
};

}  // namespace weft::detail
