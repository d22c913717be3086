#pragma once

#include "schedule/fold.hpp"

namespace weft::detail {

/// Fits a real, halved or shortened side of a long axis to its complex transform.
struct Adapter {
  ElementType from = ElementType::complex128;
  /// If real, it takes the real part.
  ElementType to = ElementType::complex128;
  Fold fold;
  /// Indices from here on become zero, whatever they held.
  Index limit = 0;
  /// If not 0, the length whose half spectrum this is: modes that stand for two are doubled.
  Index doubled_length = 0;
};

/// The step that does so on a folded box, on either device.
Step adapter_step(const Adapter& adapter, const Box& box);

}  // namespace weft::detail
