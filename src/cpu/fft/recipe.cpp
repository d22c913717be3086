#include "cpu/fft/recipe.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// Links for the two sides as a forward transform has them.
void set_sides(Recipe& recipe, Direction direction, std::vector<Link> physical,
               std::vector<Link> spectral) {
  recipe.loads = std::move(physical);
  recipe.stores = std::move(spectral);
  if (direction == Direction::backward) std::swap(recipe.loads, recipe.stores);
}

Recipe complex_recipe(const Transform& transform) {
  const Index length = transform.length;
  const Index modes = transform.modes;
  Recipe recipe{.size = length, .core = length};
  recipe.inverse = transform.direction == Direction::backward;
  std::vector<Link> spectral{{2 * length}};
  if (modes < length) {
    const Index negative = (modes - 1) / 2;
    spectral = {{2 * (negative + 1)},
                {2 * negative, {2 * (modes - negative)}, {2 * (length - negative)}}};
  }
  set_sides(recipe, transform.direction, {{2 * length}}, spectral);
  return recipe;
}

Recipe real_recipe(const Transform& transform) {
  const bool inverse = transform.direction == Direction::backward;
  Recipe recipe;
  const Progression samples = add_real_fft(recipe, transform.length, inverse);
  const Index nyquist = transform.modes == transform.length && transform.length % 2 == 0 ? 1 : 0;
  const Index inner = 2 * ((transform.modes - 1) / 2);
  std::vector<Link> spectral{{2 + inner + 2 * nyquist}};
  if (inverse && transform.length % 2 == 1) spectral = {{1}, {inner, {2}, {2}}};
  set_sides(recipe, transform.direction, {{transform.length, {}, samples}}, spectral);
  return recipe;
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

Progression add_real_fft(Recipe& recipe, Index length, bool inverse) {
  recipe.inverse = inverse;
  if (length % 2 == 1) {
    recipe.size = recipe.core = length;
    if (inverse) {
      recipe.before.emplace_back(CopyReals{length / 2, {2, 2}, {2 * length - 2, -2}, 1});
      recipe.before.emplace_back(CopyReals{length / 2, {3, 2}, {2 * length - 1, -2}, -1});
    }
    return {0, 2};
  }
  recipe.core = length / 2;
  recipe.size = recipe.core + 1;
  if (inverse) {
    recipe.before.emplace_back(Untangle{});
    recipe.scale *= 2;
  } else {
    recipe.after.emplace_back(Untangle{});
  }
  return {0, 1};
}

Recipe make_recipe(const Transform& transform) {
  Recipe recipe;
  LineShape physical{transform.samples, 1};
  LineShape spectral{transform.modes, 1};
  if (transform.kind == Kind::fft) {
    recipe = complex_recipe(transform);
    physical.components = spectral.components = 2;
  } else if (transform.kind == Kind::rfft) {
    recipe = real_recipe(transform);
    spectral = {transform.modes / 2 + 1, 2};
  } else {
    recipe = trigonometric_recipe(transform);
  }
  const bool forward = transform.direction == Direction::forward;
  recipe.input = forward ? physical : spectral;
  recipe.output = forward ? spectral : physical;
  recipe.scale *= transform.scale;
  clip(recipe.loads, recipe.input.reals());
  clip(recipe.stores, recipe.output.reals());
  return recipe;
}

}  // namespace weft::detail::cpu
