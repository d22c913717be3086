#pragma once

// The plans behind the functions of plain arrays. Nothing here needs the GIL.
//
// A transform is named by a text, which a compiled JAX program can hold too:
//   device type norm direction weights threads, and for each axis: kind length stride
// The device is "cpu", or "gpu" with any suffix for the GPU that is current. The strides are those
// of the source, and the destination is row-major. `weights` is a power of `adjoint_weight`.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::python {

/// Makes the plan first, unless the cache has it.
void run_transform(std::string_view text, const void* source, void* destination, Stream stream);
/// False if the cache lacks the plan.
bool run_cached(std::string_view text, const void* source, void* destination, Stream stream);

struct Resized {
  std::string text;
  Indices result;
};
/// The same transform of a whole source of another shape, and the shape that it gives. Nothing for
/// a shape so small that SciPy's rules have more to say.
std::optional<Resized> resize_transform(std::string_view text, const Indices& shape,
                                        const Indices& strides);

void clear_plan_cache();

struct CacheSize {
  std::size_t plans = 0;
  std::size_t bytes = 0;
};
CacheSize plan_cache_size();

/// The factor of one index under which a kind is orthogonal, so that its inverse is its adjoint.
double adjoint_weight(Kind kind, Index length, bool spectral, Index index);

}  // namespace weft::python
