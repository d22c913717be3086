#include <numbers>

#include "cpu/recipe.hpp"

namespace weft::detail::cpu {
namespace {

constexpr long double root_two = std::numbers::sqrt2_v<long double>;

CopyReals weigh(Index real, long double factor) { return {1, {real}, {real}, factor}; }

CopyReals negate(const Link& link) { return {link.count, link.work, link.work, -1}; }

/// Makhoul's order: the even points, then the odd ones backwards.
std::vector<Link> even_then_odd(Index n, Progression work) {
  return {{(n + 1) / 2, {0, 2}, work}, {n / 2, {1, 2}, {work[n - 1], -work.step}}};
}

/// Points k and n - k as the two parts of complex number k.
std::vector<Link> folded(Index n) {
  return {{n / 2 + 1, {0, 1}, {0, 2}}, {(n - 1) / 2, {n - 1, -1}, {3, 2}}};
}

void reverse_line(std::vector<Link>& links, Index n) {
  for (Link& link : links) link.line = {n - 1 - link.line.first, -link.line.step};
}

Recipe cosine_1(Index n, bool orthogonal) {
  Recipe recipe;
  add_real_fft(recipe, 2 * (n - 1), false);
  recipe.loads = {{n}};
  recipe.before.emplace_back(CopyReals{n - 2, {1}, {2 * n - 3, -1}});
  recipe.stores = {{n, {}, {0, 2}}};
  if (orthogonal) {
    for (const Index end : {Index{0}, n - 1}) {
      recipe.before.emplace_back(weigh(end, root_two));
      recipe.after.emplace_back(weigh(2 * end, 1 / root_two));
    }
  }
  return recipe;
}

Recipe sine_1(Index n) {
  Recipe recipe{.scale = -1};
  add_real_fft(recipe, 2 * (n + 1), false);
  recipe.loads = {{n, {}, {1}}};
  recipe.before.emplace_back(CopyReals{n, {1}, {2 * n + 1, -1}, -1});
  recipe.stores = {{n, {}, {3, 2}}};
  return recipe;
}

Recipe type_2(Index n, bool sine, bool orthogonal) {
  Recipe recipe{.scale = 2};
  recipe.loads = even_then_odd(n, add_real_fft(recipe, n, false));
  recipe.after.emplace_back(Rotate{1, (n - 1) / 2, {1, 1}, 4 * n, true});
  if (n % 2 == 0) recipe.after.emplace_back(weigh(n, 1 / root_two));
  if (orthogonal) recipe.after.emplace_back(weigh(0, 1 / root_two));
  recipe.stores = folded(n);
  if (sine) {
    recipe.before.emplace_back(negate(recipe.loads[1]));
    reverse_line(recipe.stores, n);
  }
  return recipe;
}

Recipe type_3(Index n, bool sine, bool orthogonal) {
  Recipe recipe{.loads = folded(n)};
  recipe.before.emplace_back(Rotate{1, (n - 1) / 2, {1, 1}, 4 * n, true});
  if (n % 2 == 0) recipe.before.emplace_back(weigh(n, root_two));
  if (orthogonal) recipe.before.emplace_back(weigh(0, root_two));
  recipe.stores = even_then_odd(n, add_real_fft(recipe, n, true));
  if (sine) {
    reverse_line(recipe.loads, n);
    recipe.after.emplace_back(negate(recipe.stores[1]));
  }
  return recipe;
}

/// The sine kind is the cosine kind of the reversed line, with its odd results negated.
Recipe type_4(Index n, bool sine) {
  Recipe recipe{.scale = 2};
  if (n % 2 == 0) {
    recipe.size = recipe.core = n / 2;
    recipe.loads = recipe.stores = {{n / 2, {0, 2}, {0, 2}}, {n / 2, {n - 1, -2}, {1, 2}}};
    recipe.before = {Rotate{0, n / 2, {1, 4}, 8 * n}};
    recipe.after = {Rotate{0, n / 2, {0, 1}, 2 * n, !sine}};
  } else {
    recipe.size = recipe.core = n;
    recipe.loads = even_then_odd(n, {0, 2});
    recipe.before = {negate(recipe.loads[1]), Rotate{0, n, {0, 1}, 2 * n}};
    recipe.after = {Rotate{0, n, {1, sine ? 2 + 4 * n : 2}, 8 * n}};
    recipe.stores = {{n, {}, {0, 2}}};
  }
  if (sine) reverse_line(recipe.loads, n);
  return recipe;
}

}  // namespace

Recipe trigonometric_recipe(const Transform& transform) {
  const Kind kind = transform.kind;
  const Index n = transform.length;
  if (kind == Kind::dct1) return cosine_1(n, transform.orthogonal);
  if (kind == Kind::dst1) return sine_1(n);
  if (kind == Kind::dct4 || kind == Kind::dst4) return type_4(n, kind == Kind::dst4);
  const bool sine = kind == Kind::dst2 || kind == Kind::dst3;
  const bool second = kind == Kind::dct2 || kind == Kind::dst2;
  const bool forward = transform.direction == Direction::forward;
  return (second == forward ? type_2 : type_3)(n, sine, transform.orthogonal);
}

}  // namespace weft::detail::cpu
