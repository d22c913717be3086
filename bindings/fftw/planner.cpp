#include "planner.hpp"

#include <fftw3.h>
#include <strings.h>

#include <cstdio>
#include <cstdlib>

/// Tells Weft's `fftw` engine that this library is not the FFTW that it looks for.
extern "C" const int weft_implements_fftw = 1;

namespace weft::fftw {

Planner& planner_of(ElementType precision) {
  // They outlive the destructors of the program, which may still plan or clean up.
  static auto* const planners = new Planner[2];
  return planners[precision == ElementType::float32 ? 0 : 1];
}

int rigour_of(unsigned flags) {
  if ((flags & FFTW_ESTIMATE) != 0) return 0;
  return (flags & FFTW_EXHAUSTIVE) != 0 ? 3 : (flags & FFTW_PATIENT) != 0 ? 2 : 1;
}

std::optional<Lesson> recall(const Request& request, const std::string& problem) {
  const std::optional<Lesson> lesson = planner_of(request.precision).wisdom.find(problem);
  return lesson && lesson->rigour >= rigour_of(request.flags) ? lesson : std::nullopt;
}

void require_planning(const Request& request) {
  if ((request.flags & FFTW_WISDOM_ONLY) == 0) return;
  refuse("FFTW_WISDOM_ONLY is set, and there is no wisdom for this problem");
}

void report_failure(const char* context) noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "weft_fftw: %s: out of memory\n", context);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft_fftw: %s: %s\n", context, error.what());
  }
}

void log_plan(const Plan& plan) {
  const char* setting = std::getenv("WEFT_LOG");
  for (const char* yes : {"1", "true", "yes", "on"}) {
    if (setting == nullptr || strcasecmp(setting, yes) != 0) continue;
    std::fprintf(stderr, "weft_fftw: planned %s\n", plan.describe().c_str());
  }
}

void execute(Plan* plan, const Arrays* arrays) noexcept {
  try {
    if (plan == nullptr) refuse("the plan is null");
    plan->run(arrays != nullptr ? *arrays : plan->arrays());
  } catch (...) {
    report_failure("cannot execute");
    std::abort();
  }
}

}  // namespace weft::fftw
