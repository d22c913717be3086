#include "random_operations.hpp"

namespace weft::test {
namespace {

/// Calls `visit(value, point)`, where the point starts with the batch entry.
template <class Visit>
void for_each_value(Field& field, const Visit& visit) {
  View<Exact>(field.values.data(), Layout::dense(Box::of_shape(field.shape)))
      .for_each_point([&](Exact& value, const Indices& point, Index) { visit(value, point); });
}

Field summed(Field field, Index group) {
  Field sums{field.shape, std::vector<Exact>(field.values.size() / group)};
  sums.shape[0] /= group;
  for_each_value(field, [&](const Exact& value, Indices point) {
    point[0] /= group;
    sums[point] += value;
  });
  return sums;
}

}  // namespace

RandomOperations::RandomOperations(RandomProblem& problem, bool physical, bool stores)
    : origin_(problem.options.origin), real_(real_type(problem.type)) {
  const Options& options = problem.options;
  Indices shape = physical ? problem.physical_shape() : problem.spectral_shape();
  if (!stores && problem.chance(4)) {
    const bool complex = is_complex(physical ? problem.type : problem.spectral_type());
    list.emplace_back(Convert{complex ? ElementType::complex64 : ElementType::float32, 0});
  }
  if (problem.chance(3)) list.emplace_back(Scale{static_cast<double>(problem.draw(2, 9)) / 4});
  if (problem.chance(3)) {
    MultiplyAxis ramp{static_cast<int>(problem.draw(0, shape.size() - 2)), {}};
    while (std::ssize(ramp.factors) < shape[ramp.axis + 1]) {
      ramp.factors.emplace_back(1 + static_cast<double>(problem.draw(0, 7)) / 8);
    }
    list.emplace_back(ramp);
  }
  if (problem.chance(4)) {
    shape[0] = 1;
    factors_ = random_field(shape, false, problem.draw(0, 1000));
    for (Exact& factor : factors_.values) factor = std::round(4 * factor.real()) / 8 + 1;
    // Room for any layout that the problem draws, with its ghost cells and padding.
    Index room = 2;
    for (const Index length : problem.shape) room *= length + (problem.shape.size() < 5 ? 2 : 0);
    list.emplace_back(Multiply{array_.emplace(real_, room * size_of(real_)).data(), real_});
  }
  if (problem.chance(3)) {
    const std::string last = std::to_string(shape.size() - 2);
    list.emplace_back(Formula{"v * (a + (i0 + 2 * i" + last + " + batch) % 3) / 4", {{"a", 3.0}}});
  }
  if (stores && problem.chance(4)) list.emplace_back(SquaredMagnitude{});
  // In place, both sides of separate arrays need as many.
  if (stores && !(options.in_place && options.input.separate) && problem.chance(2)) {
    list.emplace_back(SumBatch{options.batch % 2 == 0 && problem.chance(2) ? 2 : options.batch});
  }
}

void RandomOperations::lay_out(const Layout& side) {
  if (array_ && !side.box.empty()) array_->write(factors_, {side.box, side.strides}, origin_);
}

Field RandomOperations::applied(Field field) const {
  for (const Operation& operation : list) {
    if (const auto* sum = std::get_if<SumBatch>(&operation)) return summed(field, sum->group);
    for_each_value(field, [&](Exact& value, Indices point) {
      if (std::holds_alternative<Formula>(operation)) {
        const auto own = [&](int axis) {
          return point[axis + 1] + (origin_.empty() ? 0 : origin_[axis]);
        };
        const Index sum = own(0) + 2 * own(point.size() - 2) + point[0];
        value *= static_cast<long double>(3 + (sum % 3 + 3) % 3) / 4;
      }
      point[0] = 0;
      if (const auto* scale = std::get_if<Scale>(&operation)) value *= scale->factor;
      if (const auto* ramp = std::get_if<MultiplyAxis>(&operation)) {
        value *= ramp->factors[point[ramp->axis + 1]].real();
      }
      if (std::holds_alternative<Multiply>(operation)) value *= factors_[point];
      if (std::holds_alternative<SquaredMagnitude>(operation)) value = std::norm(value);
    });
  }
  return field;
}

}  // namespace weft::test
