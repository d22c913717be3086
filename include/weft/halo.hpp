#pragma once

#include <mpi.h>

#include "weft/plan_base.hpp"

namespace weft::inline WEFT_ABI {

/// The ghost cells around each rank's box. All ranks give the same values.
struct Ghosts {
  /// The layers on both sides: one width for all axes, or one for each. They may reach beyond the
  /// next rank, and around a periodic axis more than once.
  Indices widths{};
  /// The axes that wrap around. Ghost cells beyond the ends of the others are never touched.
  Indices periodic_axes{};
};

/// Exchanges the ghost cells of an array, edges and corners included. The array holds this rank's
/// box grown by the widths, which is what both `input_layout()` and `output_layout()` describe. A
/// rank with an empty box has no ghost cells.
class WEFT_API Halo : public PlanBase {
 public:
  /// `whole` is the global index space. The box of `array` is the interior that this rank owns, and
  /// these must tile `whole`; without boxes, it is split over the communicator's Cartesian grid or
  /// else in slabs along axis 0. The strides or order of `array` are those of the grown box.
  /// Strides that fit the interior alone, as a transform's layout has them, give only the order.
  Halo(MPI_Comm comm, const Box& whole, Element element, const Placement& array,
       const Ghosts& ghosts, const ExchangeOptions& options = {});

  /// Sets each ghost cell to the value of the point that it stands for.
  void fill(const Buffer& data, const Call& call = {});
  /// Adds each ghost cell to the point that it stands for, in a fixed order, and leaves the ghost
  /// cell as it was. Elements must be real, complex, `int32` or `int64`.
  void sum(const Buffer& data, const Call& call = {});

  /// A call in two halves. Until `finish` returns, a fill lets the caller read the interior, and a
  /// sum lets it read the ghost cells.
  void start_fill(const Buffer& data, const Call& call = {});
  void start_sum(const Buffer& data, const Call& call = {});

  /// This rank's own points with the array's strides, as a transform of the interior needs them.
  /// Its first element lies at `input_layout().offset(interior_layout().box.lower)`.
  const Layout& interior_layout() const;
};

template <class T>
class TypedHalo : public Halo {
 public:
  TypedHalo(MPI_Comm comm, const Box& whole, const Placement& array, const Ghosts& ghosts,
            const ExchangeOptions& options = {})
      : Halo(comm, whole, Element::of<T>(), array, ghosts, options) {}

  /// Zeroed, with its ghost cells.
  Array<T> make_array() const { return make_input_of<T>(); }
  View<T> interior(const View<T>& array) const { return array.window(interior_layout().box); }
};

}  // namespace weft::inline WEFT_ABI
