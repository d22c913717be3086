#include "schedule/errand.hpp"

#include <utility>

namespace weft::detail {
namespace {

constexpr std::chrono::microseconds errand_pause{100};

thread_local Errand* current_errand = nullptr;

}  // namespace

Errand::Errand(void (*work)(const void*), const void* context)
    : work_(work), context_(context), outer_(std::exchange(current_errand, this)) {}

Errand::~Errand() { current_errand = outer_; }

void Errand::run_if_due() {
  Errand* errand = current_errand;
  if (errand == nullptr || std::chrono::steady_clock::now() < errand->due_) return;
  errand->work_(errand->context_);
  errand->due_ = std::chrono::steady_clock::now() + errand_pause;
}

}  // namespace weft::detail
