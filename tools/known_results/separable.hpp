#pragma once

#include <functional>

#include "known_results/closed_form.hpp"
#include "process/world.hpp"
#include "weft/layout.hpp"

namespace weft::command {

/// A field that is a product with one factor per axis, which each rank can evaluate alone. Batch
/// entry b holds 1 + b % 4 times that product.
using Separable = std::function<Exact(int axis, Index position)>;

/// Writes the field to host memory. Real types take the real part.
void fill(const Separable& field, const Layout& layout, ElementType type, void* data);

/// Collective. The relative L2 distance of host memory from the field, over all ranks.
double relative_error(const World& world, const Separable& field, const Layout& layout,
                      ElementType type, void* data);

}  // namespace weft::command
