#include "known_results/separable.hpp"

#include <cmath>
#include <vector>

#include "weft/view.hpp"

namespace weft::command {
namespace {

/// Calls `visit(element, exact value)` for every element.
template <class T, class Visit>
void visit_values(const Separable& field, const Layout& layout, void* data, const Visit& visit) {
  const Box& box = layout.box;
  std::vector<std::vector<Exact>> factors(box.dimensions());
  for (int axis = 0; axis < box.dimensions(); ++axis) {
    for (Index position = box.lower[axis]; position < box.upper[axis]; ++position) {
      factors[axis].push_back(field(axis, position));
    }
  }
  const Index inner = layout.order().back();
  Exact outer;
  View<T>(static_cast<T*>(data), layout)
      .for_each_point([&](T& element, const Indices& point, Index entry) {
        const auto factor = [&](Index axis) {
          return factors[axis][point[axis] - box.lower[axis]];
        };
        if (point[inner] == box.lower[inner]) {
          outer = 1 + (layout.first_batch + entry) % 4;
          for (int axis = 0; axis < point.size(); ++axis) {
            if (axis != inner) outer *= factor(axis);
          }
        }
        visit(element, outer * factor(inner));
      });
}

template <class Visit>
void visit_values(const Separable& field, const Layout& layout, ElementType type, void* data,
                  const Visit& visit) {
  if (layout.size() == 0) return;
  switch (type) {
    case ElementType::int8:
      return visit_values<std::int8_t>(field, layout, data, visit);
    case ElementType::float32:
      return visit_values<float>(field, layout, data, visit);
    case ElementType::float64:
      return visit_values<double>(field, layout, data, visit);
    case ElementType::complex64:
      return visit_values<std::complex<float>>(field, layout, data, visit);
    default:
      return visit_values<std::complex<double>>(field, layout, data, visit);
  }
}

}  // namespace

void fill(const Separable& field, const Layout& layout, ElementType type, void* data) {
  visit_values(field, layout, type, data, []<class T>(T& element, const Exact& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      element = static_cast<T>(value.real());
    } else {
      element = static_cast<T>(value);
    }
  });
}

double relative_error(const World& world, const Separable& field, const Layout& layout,
                      ElementType type, void* data) {
  double distance = 0;
  double size = 0;
  world.together([&] {
    visit_values(field, layout, type, data, [&](const auto& element, const Exact& value) {
      distance += std::norm(std::complex<double>(Exact(element) - value));
      size += std::norm(std::complex<double>(value));
    });
  });
  distance = world.sum(distance);
  return std::sqrt(distance / world.sum(size));
}

}  // namespace weft::command
