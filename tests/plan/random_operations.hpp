#pragma once

#include <optional>

#include "random_problem.hpp"

namespace weft::test {

/// Random operations for one list of a problem, and what they do to a whole field.
class RandomOperations {
 public:
  /// `physical` names the side that they act on, and `stores` whether they end a call.
  RandomOperations(RandomProblem& problem, bool physical, bool stores);

  /// Fills the array of factors, for the side that the plan has chosen.
  void lay_out(const Layout& side);
  Field applied(Field field) const;

  std::vector<Operation> list;

 private:
  Indices origin_;
  ElementType real_;
  Field factors_;
  std::optional<TestArray> array_;
};

}  // namespace weft::test
