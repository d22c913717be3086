#pragma once

#include <atomic>
#include <memory>

#include "plan.hpp"
#include "wisdom.hpp"

namespace weft::fftw {

/// The state behind the planners of one precision. Any threads may use it at once.
struct Planner {
  std::atomic<int> threads = 1;
  /// In seconds; negative for Weft's own limit.
  std::atomic<double> time_limit = -1;
  Wisdom wisdom;
};

Planner& planner_of(ElementType precision);

/// 0 for `FFTW_ESTIMATE`, up to 3 for `FFTW_EXHAUSTIVE`.
int rigour_of(unsigned flags);

/// The wisdom that is good enough for a request.
std::optional<Lesson> recall(const Request& request, const std::string& problem);
/// For a request without such wisdom. Refuses `FFTW_WISDOM_ONLY`.
void require_planning(const Request& request);

/// Prints "weft_fftw: `context`: " and the message of the exception in flight on standard error.
void report_failure(const char* context) noexcept;

/// With `WEFT_LOG`, prints the problem on standard error. Weft adds how it runs it.
void log_plan(const Plan& plan);

/// The plan that `make` returns, or null with the reason on standard error.
template <class Make>
Plan* try_planning(const Make& make) noexcept {
  try {
    return make().release();
  } catch (...) {
    report_failure("no plan");
    return nullptr;
  }
}

/// FFTW's calls cannot return an error, so a failure ends the program with its reason.
void execute(Plan* plan, const Arrays* arrays) noexcept;

}  // namespace weft::fftw
