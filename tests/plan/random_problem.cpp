#include "random_problem.hpp"

#include <algorithm>
#include <array>

#include "support/world.hpp"

namespace weft::test {

RandomProblem::RandomProblem(unsigned seed, bool general, bool large) : engine_(seed) {
  constexpr std::array types{ElementType::float32, ElementType::float64, ElementType::complex64,
                             ElementType::complex128};
  constexpr std::array<Index, 8> longest{300, 48, 19, 9, 5, 4, 3, 3};
  constexpr std::array host_transports{Transport::automatic, Transport::automatic,
                                       Transport::alltoall,  Transport::p2p,
                                       Transport::pipelined, Transport::datatype};
  type = types[draw(0, 3)];
  const Index dimensions = general && chance(8) ? draw(5, 8) : chance(3) ? 3 : draw(1, 4);
  while (shape.size() < dimensions) shape.push_back(draw(1, longest[dimensions - 1]));
  // Long enough to be shared between the ranks.
  if (dimensions == 1 && chance(4)) shape[0] = draw(1024, 1300);
  if (large) draw_large_shape(seed % 2 == 0);
  options = on_test_device();
  options.norm = static_cast<Norm>(draw(0, 3));
  options.batch = !large && chance(3) ? draw(2, 5) : 1;
  options.in_place = chance(3);
  options.transport = host_transports[draw(0, 5)];
  options.pipeline_depth = static_cast<int>(draw(0, 3));
  options.threads = chance(6) ? 3 : 1;
  options.split_batch = options.batch > 1 && chance(4);
  if (!options.split_batch && chance(2)) draw_grid();
  for (int axis = 0; axis < shape.size(); ++axis)
    options.origin.push_back(general ? draw(-2, 3) : 0);
  draw_kinds(general);
  const Indices physical = physical_shape();
  const Indices spectral = spectral_shape();
  draw_placement(options.input, {physical.begin() + 1, physical.end()}, general);
  draw_placement(options.output, {spectral.begin() + 1, spectral.end()}, general);
  if (!options.output.box && (!options.input.box || physical == spectral) && chance(3)) {
    options.output_layout = OutputLayout::like_input;
  }
  options.overwrite_source = chance(3);
  if (!general) return;
  if (chance(3)) options.split_rule = SplitRule::fftw;
  options.first_slab = !chance(4);
  options.last_slab = !chance(4);
  options.middle_ranks = chance(4) ? static_cast<int>(draw(1, world_size())) : 0;
}

void RandomProblem::draw_large_shape(bool one_line) {
  const auto length = [&](Index least, Index most) {
    const Index any = draw(least, most);
    return chance(2) ? any : any - any % (least / 2);
  };
  if (one_line) {
    shape = {length(1 << 17, 1 << 19)};
  } else if (chance(2)) {
    shape = {length(1024, 1600), length(1024, 1600)};
  } else {
    shape = {length(96, 160), length(96, 160), length(96, 160)};
  }
}

void RandomProblem::draw_kinds(bool general) {
  for (const Index length : shape) {
    auto kind = general && chance(2) ? static_cast<Kind>(draw(0, 13)) : Kind::fft;
    if (kind == Kind::rfft || (kind == Kind::dct1 && length == 1)) kind = Kind::none;
    const bool pads = general && kind != Kind::none;
    options.kinds.push_back(kind);
    options.samples.push_back(pads && kind != Kind::hc2r && chance(5) ? draw(1, length) : length);
    const bool truncates = pads && kind != Kind::r2hc && kind != Kind::dht;
    options.modes.push_back(truncates && chance(4) ? draw(1, length) : length);
  }
  std::vector<int> fourier;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (options.kinds[axis] == Kind::fft) fourier.push_back(axis);
  }
  if (!is_complex(type) && !fourier.empty()) {
    options.kinds[chance(4) ? fourier[draw(0, std::ssize(fourier) - 1)] : fourier.back()] =
        Kind::rfft;
  }
  axes_.push_back({Kind::none, options.batch, options.batch, options.batch});
  for (int axis = 0; axis < shape.size(); ++axis) {
    axes_.push_back({options.kinds[axis], shape[axis], options.samples[axis], options.modes[axis]});
  }
}

void RandomProblem::draw_grid() {
  options.grid = Indices::filled(static_cast<int>(draw(1, shape.size())), 1);
  Index rest = world_size();
  for (Index prime = 2; rest > 1; ++prime) {
    for (; rest % prime == 0; rest /= prime)
      options.grid[draw(0, options.grid.size() - 1)] *= prime;
  }
}

/// Cuts the box in two at random, again and again, which leaves some ranks empty.
Box RandomProblem::draw_tiling(const Box& box, int first_rank, int ranks) {
  if (ranks == 1) return box;
  const Index axis = chance(2) ? 0 : draw(0, box.dimensions() - 1);
  const auto lower_ranks = static_cast<int>(draw(1, ranks - 1));
  Box lower = box;
  Box upper = box;
  lower.upper[axis] = upper.lower[axis] = draw(box.lower[axis], box.upper[axis]);
  if (chance(2)) std::swap(lower, upper);
  lower = draw_tiling(lower, first_rank, lower_ranks);
  upper = draw_tiling(upper, first_rank + lower_ranks, ranks - lower_ranks);
  return world_rank() < first_rank + lower_ranks ? lower : upper;
}

void RandomProblem::draw_placement(Placement& placement, const Indices& extents, bool general) {
  Indices order;
  for (int axis = 0; axis < extents.size(); ++axis) {
    order.push_back(axis);
    std::swap(order[axis], order[draw(0, axis)]);
  }
  if (!general || options.split_batch || chance(2)) {
    if (chance(3)) placement.order = order;
    if (chance(3)) placement.batch_stride = 3 * shape.product() + draw(0, 3);
    return;
  }
  Box whole{options.origin, options.origin};
  for (int axis = 0; axis < extents.size(); ++axis) whole.upper[axis] += extents[axis];
  const Box mine = draw_tiling(whole, 0, world_size());
  const Box ghosted =
      mine.grown(Indices::filled(extents.size(), extents.size() < 5 && chance(2) ? 1 : 0));
  const bool bare = chance(2);
  placement.box = mine.empty() && bare ? Box{} : mine;
  if (chance(2)) placement.strides = Layout::dense(ghosted, order).strides;
}

Field RandomProblem::forward(const Field& field) const {
  return transform_field(field, axes_, Direction::forward, options.norm);
}

Field RandomProblem::backward(const Field& field) const {
  return transform_field(field, axes_, Direction::backward, options.norm);
}

Indices RandomProblem::physical_shape() const {
  Indices result;
  for (const AxisTransform& axis : axes_) result.push_back(axis.samples);
  return result;
}

Indices RandomProblem::spectral_shape() const {
  Indices result;
  for (const AxisTransform& axis : axes_) {
    result.push_back(axis.kind == Kind::rfft ? axis.modes / 2 + 1 : axis.modes);
  }
  return result;
}

ElementType RandomProblem::spectral_type() const {
  const auto& kinds = options.kinds;
  return std::count(kinds.begin(), kinds.end(), Kind::rfft) > 0 ? complex_type(type) : type;
}

}  // namespace weft::test
