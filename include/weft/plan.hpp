#pragma once

#include <mpi.h>

#include <complex>
#include <concepts>
#include <vector>

#include "weft/plan_base.hpp"

namespace weft::inline WEFT_ABI {

/// A transform whose element type is chosen at run time. The typed plans below add arrays.
class WEFT_API Plan : public PlanBase {
 public:
  /// `type` is that of the physical side: float32, float64, complex64 or complex128. With
  /// `MPI_COMM_SELF`, MPI need not be initialised.
  Plan(MPI_Comm comm, const Indices& shape, ElementType type, const Options& options = {});

  /// Out of place, a call leaves its source as it was.
  void forward(const Buffer& input, const Buffer& output, const Call& call = {});
  void backward(const Buffer& output, const Buffer& input, const Call& call = {});
  /// In place. `data` may have the element type of either side.
  void forward_in_place(const Buffer& data, const Call& call = {});
  void backward_in_place(const Buffer& data, const Call& call = {});
  /// The first half of a call, which waits for no other rank. Until `finish` returns, the source
  /// may only be read and the destination not touched. In place, pass the same array twice.
  void start(Direction direction, const Buffer& source, const Buffer& destination,
             const Call& call = {});

  /// The kind of each axis, with the halved one as `rfft`.
  const std::vector<Kind>& kinds() const;
  /// For each index of this rank's output box along `axis`, the periods in the domain: signed
  /// integers on a Fourier axis, and multiples of 1/4 on a cosine or sine axis. Times 2π/L they
  /// are the wavenumbers of a domain of length L. An untransformed axis gives its indices.
  std::vector<double> wavenumbers(int axis) const;
  /// For the same indices, how many modes of the full spectrum each stands for: 2 inside the
  /// halved axis, and otherwise 1.
  std::vector<double> weights(int axis) const;

 protected:
  /// Refuses kinds that do not give a spectrum of type `spectral`.
  Plan(MPI_Comm comm, const Indices& shape, ElementType type, ElementType spectral,
       const Options& options);
};

template <class Physical, class Spectral>
class TypedPlan : public Plan {
 public:
  TypedPlan(MPI_Comm comm, const Indices& shape, const Options& options = {})
      : Plan(comm, shape, element_type_of<Physical>, element_type_of<Spectral>, options) {}

  Array<Physical> make_input() const { return make_input_of<Physical>(); }
  Array<Spectral> make_output() const { return make_output_of<Spectral>(); }

  /// The elements that an in-place array needs.
  Index in_place_size() const {
    return static_cast<Index>((in_place_bytes() + sizeof(Physical) - 1) / sizeof(Physical));
  }

  /// The caller's memory, or an in-place array, seen as one side.
  View<Physical> input_view(void* data) const {
    return {static_cast<Physical*>(data), input_layout(), device()};
  }
  View<Spectral> output_view(void* data) const {
    return {static_cast<Spectral*>(data), output_layout(), device()};
  }
};

template <std::floating_point Real>
using ComplexPlan = TypedPlan<std::complex<Real>, std::complex<Real>>;

/// Real input and a half spectrum.
template <std::floating_point Real>
using RealPlan = TypedPlan<Real, std::complex<Real>>;

/// Real on both sides: any kinds but `fft` and `rfft`.
template <std::floating_point Real>
using RealToRealPlan = TypedPlan<Real, Real>;

/// This rank's parts of the two sides of a transform.
struct Layouts {
  Layout input;
  Layout output;
  /// What an array needs for each side, and for both.
  std::size_t input_bytes = 0;
  std::size_t output_bytes = 0;
  std::size_t in_place_bytes = 0;
  Indices grid;
};

/// Collective. The layouts of the `Plan` with these arguments, without its memory and kernels.
/// Tuning may choose another grid, so with tuning it needs a grid or boxes.
WEFT_API Layouts plan_layouts(MPI_Comm comm, const Indices& shape, ElementType type,
                              const Options& options = {});

/// The machine that `dry_run` plans for.
struct Machine {
  int ranks = 1;
  /// 0 puts all ranks on one node.
  int ranks_per_node = 0;
  /// The rank to report on. Rank 0 holds the largest boxes.
  int rank = 0;
};

/// The report of a plan with built-in layouts, without MPI, a GPU or any large allocation.
WEFT_API Report dry_run(const Machine& machine, const Indices& shape, ElementType type,
                        const Options& options = {});

}  // namespace weft::inline WEFT_ABI
