#pragma once

#include <memory>

#include "program/program.hpp"
#include "program/runner.hpp"

namespace weft::detail {
struct KernelSource;
}

namespace weft::detail::gpu {

std::unique_ptr<Runner> make_narrow_runner(const Stage& stage, Conversion conversion);

KernelSource narrow_source(ElementType precision, Conversion conversion);

}  // namespace weft::detail::gpu
