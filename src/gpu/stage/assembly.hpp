#pragma once

#include <memory>

#include "device/cuda/driver.hpp"
#include "gpu/stage/section.hpp"
#include "gpu/stage/sequence.hpp"

namespace weft::detail {

/// Adds what does a section with transforms, other than a convolution, through a library.
using AddLibrarySection = void (*)(Sequence& sequence, const Section& section);

/// Runs any stage on the current GPU. A library does its transforms, or Weft's kernels if there is
/// no `add_library_section`.
std::unique_ptr<Runner> assemble_runner(const Stage& stage, const RunnerSettings& settings,
                                        AddLibrarySection add_library_section,
                                        const GpuProperties& gpu = gpu_properties());

/// Complex FFTs of lines that lie back to back in the scratch, in place.
struct LineBatch {
  ElementType precision = ElementType::float64;
  Direction direction = Direction::forward;
  Index length = 0;
  Index count = 0;
  /// In bytes.
  Index offset = 0;
};

using MakeLineRunner = std::unique_ptr<Runner> (*)(const LineBatch& lines, Sequence& sequence);

/// Does a section with one transform of any kind as gather, complex FFT and scatter.
void add_gathered_section(Sequence& sequence, const Section& section, MakeLineRunner make_lines);

}  // namespace weft::detail
