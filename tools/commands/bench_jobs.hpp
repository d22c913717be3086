#pragma once

#include <functional>
#include <memory>
#include <string>

#include "arguments.hpp"
#include "known_results/separable.hpp"
#include "weft/plan_base.hpp"

namespace weft::command {

/// A plan, with an input for which its output is known.
struct PlannedJob {
  std::shared_ptr<PlanBase> plan;
  std::function<void(const void* input, void* output)> run;
  Separable input;
  Separable output;
};

/// A job whose arguments are checked, so that `plan` does nothing but plan.
struct BenchJob {
  Indices shape;
  std::string kind;
  /// The element type that the job computes in.
  ElementType type;
  Index batch;
  std::function<PlannedJob()> plan;
};

BenchJob make_job(const World& world, const Arguments& arguments);

}  // namespace weft::command
