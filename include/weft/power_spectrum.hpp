#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "weft/plan_base.hpp"

namespace weft::inline WEFT_ABI {

/// A forward transform whose store sums the power into shells of |k|, and has no output array.
/// The operations of `options.forward` apply before the sum.
class WEFT_API PowerSpectrum : public PlanBase {
 public:
  PowerSpectrum(MPI_Comm comm, const Indices& shape, ElementType type, const Shells& shells = {},
                const Options& options = {});

  /// Collective. Gives every rank the sums over the full spectrum, as `[entry][shell]` or, for
  /// cross power, `[entry][entry][shell]`. A plan gives the same bits for the same input. It waits
  /// for the stream, and the result is valid until the next call.
  const std::vector<double>& execute(const Buffer& input, const Call& call = {});

  /// One more than there are shells.
  const std::vector<double>& edges() const;
  /// For each shell: its modes in the full spectrum, and their mean |k|, or 0 if it has none.
  const std::vector<Index>& counts() const;
  const std::vector<double>& mean_wavenumbers() const;
  /// The values that `execute` gives.
  std::size_t size() const;

 private:
  struct Sums;
  const Sums& sums() const;

  std::shared_ptr<Sums> sums_;
};

}  // namespace weft::inline WEFT_ABI
