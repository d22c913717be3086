#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "gpu/codegen/kernel_spec.hpp"

namespace weft::detail {

/// Defines the struct `name`, whose `apply` does the operations of these chains to one value.
/// Raw callbacks access the side named `side`.
void define_operations(KernelBuilder& builder, const std::string& name,
                       std::span<const Chain> chains, const std::string& side);

/// Defines the struct `MiddleOperations`, whose `apply` does them to the `Fields` of a point.
void define_middle(KernelBuilder& builder, std::span<const Chain> chains);

bool has_callback(std::span<const Chain> chains);
bool has_raw_callback(std::span<const Chain> chains);

/// The bytes at the start of shared memory that raw callbacks asked for, a multiple of 16.
std::size_t callback_shared_bytes(const Section& section);

}  // namespace weft::detail
