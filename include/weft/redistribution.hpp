#pragma once

#include <mpi.h>

#include <functional>
#include <type_traits>

#include "weft/plan_base.hpp"

namespace weft::inline WEFT_ABI {

/// Moves an array from one distribution to another, bit for bit.
class WEFT_API Redistribution : public PlanBase {
 public:
  /// `whole` is the global index space, which the boxes of each side must tile. A side without
  /// boxes is split over the communicator's Cartesian grid or else in slabs along axis 0.
  Redistribution(MPI_Comm comm, const Box& whole, Element element, const Placement& input,
                 const Placement& output, const ExchangeOptions& options = {});

  /// Out of place, a call leaves its source as it was, and overlapping arrays are refused.
  void forward(const Buffer& input, const Buffer& output, const Call& call = {});
  void backward(const Buffer& output, const Buffer& input, const Call& call = {});
  /// For a plan made `in_place`, on an array of `in_place_bytes()`.
  void forward_in_place(const Buffer& data, const Call& call = {});
  void backward_in_place(const Buffer& data, const Call& call = {});

  /// A call in two halves, between which messages travel while the caller works. Until `finish`
  /// returns, the source may only be read and the destination not touched. In place, pass the same
  /// array twice.
  void start(Direction direction, const Buffer& source, const Buffer& destination,
             const Call& call = {});
};

template <class T>
class TypedRedistribution : public Redistribution {
 public:
  TypedRedistribution(MPI_Comm comm, const Box& whole, const Placement& input,
                      const Placement& output, const ExchangeOptions& options = {})
      : Redistribution(comm, whole, Element::of<T>(), input, output, options) {}

  Array<T> make_input() const { return make_input_of<T>(); }
  Array<T> make_output() const { return make_output_of<T>(); }
};

/// The pencil of `rank` that holds whole lines along `axis`. The other axes, in ascending order,
/// are split by the extents of `grid`: {P0, P1} for pencils or {P} for slabs. So a transpose
/// between neighbouring axes stays within a row or a column of the grid. The memory order is
/// row-major or, with `contiguous`, rotated so that `axis` is the fastest.
WEFT_API Placement pencil(const Indices& shape, const Indices& grid, int axis, int rank,
                          bool contiguous = false);

/// Collective. Copies between two arrays that tile the same index space in any layouts, each on
/// the host or a GPU. Both need a layout, and the same elements and batch. To scatter from or
/// gather to one rank, give the others empty boxes on that side. It plans anew at each call.
WEFT_API void copy_array(MPI_Comm comm, const Buffer& source, const Buffer& destination);

/// Collective. Gathers all parts on `root`, where `reserve` gets the row-major layout of the whole
/// array and returns room for it.
WEFT_API void gather_array(MPI_Comm comm, const Buffer& part, int root,
                           const std::function<void*(const Layout& whole)>& reserve);

/// Collective. The whole array, on the host of `root`. Other ranks get an empty one.
template <class T>
Array<std::remove_const_t<T>> gather(MPI_Comm comm, const View<T>& part, int root = 0) {
  Array<std::remove_const_t<T>> whole;
  gather_array(comm, part, root, [&](const Layout& layout) {
    whole = Array<std::remove_const_t<T>>(layout);
    return whole.data();
  });
  return whole;
}

/// Collective. Fills each rank's part from the whole array, which is empty on all ranks but one.
template <class Source, class T>
void scatter(MPI_Comm comm, const View<Source>& whole, const View<T>& part) {
  copy_array(comm, whole, part);
}

}  // namespace weft::inline WEFT_ABI
