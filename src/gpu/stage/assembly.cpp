#include "gpu/stage/assembly.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/transform_code.hpp"
#include "gpu/launch/kernel_runner.hpp"
#include "gpu/shapes/plane_shape.hpp"
#include "gpu/stage/moves.hpp"
#include "gpu/stage/splits.hpp"

namespace weft::detail {
namespace {

std::string why_not_on_chip(const Section& section) {
  for (const CoreFft& core : cores_of(section)) {
    if (is_smooth(core.size)) continue;
    return concat("an FFT of ", core.size, " points has a prime factor above ",
                  largest_prime_radix);
  }
  return "its lines do not fit on the chip";
}

struct Assembler {
  Sequence& sequence;
  int variant;
  bool own_kernels;
  AddLibrarySection add_library_section;

  /// Whether it did. Every third variant takes the way that is expected to be slower.
  bool add_cluster(const Section& section) const {
    Sequence unused;
    const std::vector<Section> parts = split_axes(section, unused);
    const auto cluster = choose_cluster(parts[0], parts[1], gpu_properties());
    if (!cluster) return false;
    const auto method = requested_plane_method();
    if (method ? method != PlaneMethod::cluster : cluster->fastest == (variant % 3 == 1)) {
      return false;
    }
    KernelSpec spec = cluster_kernel(*cluster);
    const auto kernel = Kernel::of(spec.source);
    if (!kernel->has_room_for_cluster(spec.launch)) return false;
    sequence.add(make_kernel_runner(std::move(spec)));
    return true;
  }

  void add_planes(const Section& section) const {
    if (add_cluster(section)) return;
    const std::vector<Section> parts = split_axes(section, sequence);
    if (const auto planes = choose_planes(parts[0], parts[1], gpu_properties(), variant)) {
      sequence.add(make_kernel_runner(plane_kernel(*planes)));
      return;
    }
    for (const Section& part : parts) add(part);
  }

  void add(const Section& section) const {
    if (section.transforms.empty()) {
      sequence.add(make_kernel_runner(points_kernel(section)));
      return;
    }
    if (own_kernels && section.transforms.size() == 2 && !section.convolves() &&
        is_smooth(section.transforms[0].length) && is_smooth(section.transforms[1].length)) {
      add_planes(section);
      return;
    }
    if (own_kernels && (section.transforms.size() == 1 || section.convolves())) {
      if (const auto shape = choose_tile(section, gpu_properties(), variant)) {
        sequence.add(make_kernel_runner(tile_kernel(section, *shape)));
        return;
      }
    }
    if (own_kernels) sequence.explain(why_not_on_chip(section));
    if (section.convolves()) {
      for (const Section& part : split_convolution(section, sequence)) add(part);
    } else if (repeats_callback(section)) {
      for (const Section& part : split_load(section, sequence)) add(part);
    } else {
      add_library_section(sequence, section);
    }
  }
};

}  // namespace

std::unique_ptr<Runner> assemble_runner(const Stage& stage, const RunnerSettings& settings,
                                        bool own_kernels, AddLibrarySection add_library_section) {
  if (stage.steps.empty()) return make_move_runner(stage);
  const GpuProperties& gpu = gpu_properties();
  const Section section = section_of(stage);
  if (callback_shared_bytes(section) > gpu.shared_bytes_per_block) {
    refuse("a callback asks for ", callback_shared_bytes(section), " bytes of shared memory, but ",
           gpu.name, " has ", gpu.shared_bytes_per_block, " for a block");
  }
  auto sequence = std::make_unique<Sequence>();
  const Assembler assembler{*sequence, settings.variant, own_kernels, add_library_section};
  for (const Section& part : split_sum(section, gpu, *sequence)) assembler.add(part);
  return sequence;
}

void add_gathered_section(Sequence& sequence, const Section& section, MakeLineRunner make_lines) {
  const CoreFft core = cores_of(section).front();
  const int axis = core.transform.axis;
  Box box = section.source.box;
  box.upper[axis] = box.lower[axis] + core.size;
  // With the axis fastest, the lines are one batch, and a library is at its best.
  std::vector<int> axes = section.source.fastest_first();
  std::stable_partition(axes.begin(), axes.end(), [&](int other) { return other == axis; });
  const End lines = sequence.reserve(box, complex_type(section.precision), axes);
  sequence.add(make_kernel_runner(enter_kernel(section, lines)));
  if (core.size > 1) {
    const Direction direction = core.sign < 0 ? Direction::forward : Direction::backward;
    sequence.add(make_lines({section.precision, direction, core.size, box.count() / core.size,
                             lines.pieces.front().offset},
                            sequence));
  }
  sequence.add(make_kernel_runner(leave_kernel(section, lines)));
}

}  // namespace weft::detail
