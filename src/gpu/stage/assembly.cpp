#include "gpu/stage/assembly.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/codegen/operation_code.hpp"
#include "gpu/codegen/transform_code.hpp"
#include "gpu/launch/kernel_runner.hpp"
#include "gpu/shapes/levels.hpp"
#include "gpu/shapes/plane_shape.hpp"
#include "gpu/stage/moves.hpp"
#include "gpu/stage/own_kernels.hpp"
#include "gpu/stage/splits.hpp"

namespace weft::detail {
namespace {

/// Whether a tile would take so few of these long lines that it wastes most of each cache line.
bool is_narrow(const Section& section, const TileShape& shape, const GpuProperties& gpu) {
  const auto lines_across = [&](const End& end) {
    const Index lines = end.box.extent(fastest_axis(end.fastest_first(), end.box.extents()));
    return lines * static_cast<Index>(end.element.bytes) >= cache_line_bytes;
  };
  return shape.points > longest_level(gpu) &&
         ((shape.across_in && lines_across(section.source)) ||
          (shape.across_out && lines_across(section.destination)));
}

struct Assembler {
  Sequence& sequence;
  const GpuProperties& gpu;
  int variant;
  /// Null for Weft's own kernels.
  AddLibrarySection add_library_section;

  /// Every third variant takes the way that is expected to be slower.
  std::optional<ClusterShape> cluster_for(const Section& first, const Section& second) const {
    auto cluster = choose_cluster(first, second, gpu);
    const auto method = requested_plane_method();
    if (!cluster ||
        (method ? method != PlaneMethod::cluster : cluster->fastest == (variant % 3 == 1))) {
      return std::nullopt;
    }
    // Only a part of a GPU can lack the room, and asking takes the compiled kernel.
    constexpr int whole_gpu = 100;
    if (cluster->size == 1 || gpu_properties().multiprocessors >= whole_gpu) return cluster;
    const KernelSpec spec = cluster_kernel(*cluster);
    return Kernel::of(spec.source)->has_room_for_cluster(spec.launch) ? cluster : std::nullopt;
  }

  void add_cluster(const ClusterShape& cluster) const {
    sequence.add(make_kernel_runner(cluster_kernel(cluster)));
  }

  void add_link(const LinkShape& link) const {
    const Box box = Box::of_shape({link.ring_bytes()});
    sequence.add(
        make_kernel_runner(linked_kernel(link, sequence.reserve(box, ElementType::uint8, {0}))));
  }

  void add_planes(const Section& section) const {
    Sequence unused;
    const std::vector<Section> parts = split_axes(section, unused);
    if (const auto cluster = cluster_for(parts[0], parts[1])) return add_cluster(*cluster);
    if (const auto link = link_for(parts[0], parts[1])) return add_link(*link);
    add_all(split_axes(section, sequence));
  }

  std::optional<LinkShape> link_for(const Section& first, const Section& second) const {
    const auto link = choose_link(first, second, gpu, variant);
    if (!link) return std::nullopt;
    const auto method = requested_plane_method();
    const bool pays = link->groups > 1 && !link->splits_sectors &&
                      pays_to_link(second.source.bytes(), link->group_bytes, gpu.l2_bytes);
    return (method ? method != PlaneMethod::apart : pays) ? link : std::nullopt;
  }

  /// Two levels share a kernel where they can. Kernels take turns with two arrays in the scratch.
  void add_levels(std::vector<Section> parts) const {
    std::vector<Index> offsets;
    for (std::size_t first = 0, kernel = 0; first < parts.size(); ++kernel) {
      // Of three levels, the one with mirror images shares no kernel, or else the first.
      const bool alone = first == 0 && parts.size() == 3 && !folds(parts[2]);
      const bool more = first + 1 < parts.size() && !alone;
      const bool clusters = more && cluster_for(parts[first], parts[first + 1]);
      const bool links = more && !clusters && link_for(parts[first], parts[first + 1]);
      const std::size_t last = clusters || links ? first + 1 : first;
      if (last + 1 < parts.size()) {
        End& between = parts[last].destination;
        if (kernel < 2) offsets.push_back(sequence.reserve(between.bytes()));
        between.pieces.front().offset = offsets[kernel % 2];
        parts[last + 1].source = between;
      }
      if (clusters) add_cluster(cluster_for(parts[first], parts[last]).value());
      if (links) add_link(link_for(parts[first], parts[last]).value());
      if (last == first) add_tile(parts[first], choose_tile(parts[first], gpu, variant).value());
      first = last + 1;
    }
  }

  void add_tile(const Section& section, const TileShape& shape) const {
    sequence.add(make_kernel_runner(tile_kernel(section, shape)));
  }

  void add_all(const std::vector<Section>& parts) const {
    for (const Section& part : parts) add(part);
  }

  /// For one transform, or a convolution.
  void add_lines(const Section& section) const {
    const auto shape = choose_tile(section, gpu, variant);
    if (shape && !is_narrow(section, *shape, gpu)) return add_tile(section, *shape);
    if (callback_shared_bytes(section) > 0) {
      if (shape) return add_tile(section, *shape);
      sequence.explain("a callback's shared memory leaves no room for its lines");
      return add_all(has_raw_callback(section.before) ? split_load(section, sequence)
                                                      : split_store(section, sequence));
    }
    const Index size = cores_of(section).front().size;
    const std::vector<Index> radices = choose_levels(section, gpu);
    const bool chirped = Indices(radices).product() > size;
    const bool splits = section.convolves() && (chirped || !can_fuse(section));
    if (shape && (chirped || splits || repeats_callback(section))) return add_tile(section, *shape);
    sequence.explain(chirped ? concat("an FFT of ", size, " points has a large prime factor")
                     : shape ? "its lines are long and strided"
                             : "its lines do not fit on the chip");
    if (splits) return add_all(split_convolution(section, sequence));
    if (repeats_callback(section)) return add_all(split_load(section, sequence));
    add_levels(split_levels(section, radices));
  }

  void add_by_library(const Section& section) const {
    if (section.convolves()) return add_all(split_convolution(section, sequence));
    if (repeats_callback(section)) return add_all(split_load(section, sequence));
    add_library_section(sequence, section);
  }

  void add(const Section& section) const {
    if (section.transforms.empty()) return sequence.add(make_kernel_runner(points_kernel(section)));
    if (add_library_section != nullptr) return add_by_library(section);
    if (section.transforms.size() == 2 && !section.convolves()) return add_planes(section);
    add_lines(section);
  }
};

}  // namespace

std::unique_ptr<Runner> assemble_runner(const Stage& stage, const RunnerSettings& settings,
                                        AddLibrarySection add_library_section,
                                        const GpuProperties& gpu) {
  if (stage.steps.empty()) return make_move_runner(stage);
  auto sequence = std::make_unique<Sequence>();
  const Assembler assembler{*sequence, gpu, settings.variant, add_library_section};
  const auto add_section = [&](const Section& section) {
    if (callback_shared_bytes(section) > gpu.shared_bytes_per_block) {
      refuse("a callback asks for ", callback_shared_bytes(section),
             " bytes of shared memory, but ", gpu.name, " has ", gpu.shared_bytes_per_block,
             " for a block");
    }
    assembler.add_all(split_sum(section, gpu, *sequence));
  };
  const auto add_kernel = [&](KernelSpec spec) {
    sequence->add(make_kernel_runner(std::move(spec)));
  };
  split_at_own_kernels(
      stage, *sequence,
      {add_section, add_kernel, add_library_section == nullptr ? &gpu : nullptr, settings.variant});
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
