#include "program/progress_hook.hpp"

#include <utility>

namespace weft::detail {
namespace {

constexpr std::chrono::microseconds hook_pause{100};

thread_local ProgressHook* current_hook = nullptr;

}  // namespace

ProgressHook::ProgressHook(void (*work)(const void*), const void* context)
    : work_(work), context_(context), outer_(std::exchange(current_hook, this)) {}

ProgressHook::~ProgressHook() { current_hook = outer_; }

void ProgressHook::run_if_due() {
  ProgressHook* hook = current_hook;
  if (hook == nullptr || std::chrono::steady_clock::now() < hook->due_) return;
  hook->work_(hook->context_);
  hook->due_ = std::chrono::steady_clock::now() + hook_pause;
}

}  // namespace weft::detail
