#pragma once

#include <functional>
#include <memory>

#include "arguments.hpp"
#include "process/progress.hpp"
#include "weft/plan_base.hpp"

namespace weft::command {

/// The steps that `transform`, `filter` and `spectrum` share. All are collective.
class FileJob {
 public:
  /// Looks at the input, and refuses a job that would not fit in memory or on the disk.
  FileJob(const World& world, const Arguments& arguments);

  /// Of the physical side.
  const Indices& shape() const { return shape_; }
  ElementType type() const { return type_; }
  const Options& options() const { return options_; }

  /// Reads the input into the source of the plan, and runs `work` on that array.
  void run(const PlanBase& plan, const std::function<void(void* data)>& work);
  /// Writes what an in-place plan has left in it.
  void write(const PlanBase& plan);

 private:
  void describe();
  Buffer buffer_of(const SideInfo& side) const;

  const World& world_;
  const Arguments& arguments_;
  Direction direction_;
  FileInfo source_;
  Indices shape_;
  ElementType type_ = ElementType::float64;
  Options options_;
  /// Whether --kind was left out where both kinds would fit.
  bool guessed_ = false;
  Progress progress_;
  std::shared_ptr<void> data_;
};

}  // namespace weft::command
