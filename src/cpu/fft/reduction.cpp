#include "cpu/fft/reduction.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// Links for the two sides as a forward transform has them.
void set_sides(Reduction& reduction, Direction direction, std::vector<Link> physical,
               std::vector<Link> spectral) {
  reduction.loads = std::move(physical);
  reduction.stores = std::move(spectral);
  if (direction == Direction::backward) std::swap(reduction.loads, reduction.stores);
}

Reduction complex_reduction(const Transform& transform) {
  const Index length = transform.length;
  const Index modes = transform.modes;
  Reduction reduction{.size = length, .core = length};
  reduction.inverse = transform.direction == Direction::backward;
  std::vector<Link> spectral{{2 * length}};
  if (modes < length) {
    const Index negative = (modes - 1) / 2;
    spectral = {{2 * (negative + 1)},
                {2 * negative, {2 * (modes - negative)}, {2 * (length - negative)}}};
  }
  set_sides(reduction, transform.direction, {{2 * length}}, spectral);
  return reduction;
}

Reduction real_reduction(const Transform& transform) {
  const bool inverse = transform.direction == Direction::backward;
  Reduction reduction;
  const Progression samples = add_real_fft(reduction, transform.length, inverse);
  const Index nyquist = transform.modes == transform.length && transform.length % 2 == 0 ? 1 : 0;
  const Index inner = 2 * ((transform.modes - 1) / 2);
  set_sides(reduction, transform.direction, {{transform.length, {}, samples}},
            {{2 + inner + 2 * nyquist}});
  return reduction;
}

/// Drops the terms that lie beyond the end of the line.
void clip(std::vector<Link>& links, Index reals) {
  for (Link& link : links) {
    if (link.line.step > 0) {
      link.count = std::min(link.count, ceil_div(reals - link.line.first, link.line.step));
    } else if (link.line.first >= reals) {
      const Index beyond = (link.line.first - reals) / -link.line.step + 1;
      link.line.first = link.line[beyond];
      link.work.first = link.work[beyond];
      link.count -= beyond;
    }
  }
  std::erase_if(links, [](const Link& link) { return link.count <= 0; });
}

}  // namespace

Progression add_real_fft(Reduction& reduction, Index length, bool inverse) {
  reduction.inverse = inverse;
  if (length % 2 == 1) {
    reduction.real = true;
    reduction.core = length;
    reduction.size = length / 2 + 1;
    if (inverse) reduction.scale *= 2;
    return {0, 1};
  }
  reduction.core = length / 2;
  reduction.size = reduction.core + 1;
  if (inverse) {
    reduction.before.emplace_back(Untangle{});
    reduction.scale *= 2;
  } else {
    reduction.after.emplace_back(Untangle{});
  }
  return {0, 1};
}

Reduction make_reduction(const Transform& transform) {
  Reduction reduction;
  LineShape physical{transform.samples, 1};
  LineShape spectral{transform.modes, 1};
  if (transform.kind == Kind::fft) {
    reduction = complex_reduction(transform);
    physical.components = spectral.components = 2;
  } else if (transform.kind == Kind::rfft) {
    reduction = real_reduction(transform);
    spectral = {transform.modes / 2 + 1, 2};
  } else {
    reduction = trigonometric_reduction(transform);
  }
  const bool forward = transform.direction == Direction::forward;
  reduction.input = forward ? physical : spectral;
  reduction.output = forward ? spectral : physical;
  reduction.scale *= transform.scale;
  clip(reduction.loads, reduction.input.reals());
  clip(reduction.stores, reduction.output.reals());
  return reduction;
}

}  // namespace weft::detail::cpu
