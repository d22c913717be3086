#pragma once

#include <mpi.h>

#include <vector>

#include "weft/plan_base.hpp"

namespace weft::inline WEFT_ABI {

/// A transform there and back whose middle is one stage, so that the far side never reaches
/// memory. Both arrays have the layout of the near side of a `Plan` with the same options.
/// With `Domain::spectral`, `options.forward.load` and `options.backward.store` apply too; with
/// `Domain::physical`, `options.backward.load` and `options.forward.store`.
class WEFT_API Convolution : public PlanBase {
 public:
  Convolution(MPI_Comm comm, const Indices& shape, ElementType type, Domain domain,
              const std::vector<Operation>& operations, const Options& options = {});

  void execute(const Buffer& input, const Buffer& output, const Call& call = {});
  /// Its first half, as in `Plan::start`.
  void start(const Buffer& input, const Buffer& output, const Call& call = {});

  /// This rank's part of the far side, which is how an array for `Multiply` lies.
  const Layout& middle_layout() const;
  /// That of the middle or, with `Domain::physical`, of the input.
  const Layout& spectral_layout() const;
  /// As those of a `Plan`, for the box of `spectral_layout`.
  std::vector<double> wavenumbers(int axis) const;
  std::vector<double> weights(int axis) const;
};

}  // namespace weft::inline WEFT_ABI
