#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/stage/section.hpp"
#include "program/runner.hpp"

namespace weft::detail {

/// Runners that do one stage together, and the scratch through which they hand it on.
class Sequence : public Runner {
 public:
  void add(std::unique_ptr<Runner> part) { parts_.push_back(std::move(part)); }
  /// Why the stage takes more than one sweep.
  void explain(const std::string& reason) { reason_ = reason; }

  /// The offset of a new range of the scratch.
  Index reserve(Index bytes);
  /// A new dense array in the scratch, with these axes from the fastest to the slowest.
  End reserve(const Box& box, Element element, const std::vector<int>& axes);

  void run(const Addresses& addresses) override;
  void list_preparations(Preparations& preparations) const override;
  std::size_t scratch_bytes() const override { return static_cast<std::size_t>(reserved_); }
  std::size_t table_bytes() const override;
  int sweeps() const override;
  std::string describe() const override;

 private:
  std::vector<std::unique_ptr<Runner>> parts_;
  std::string reason_;
  Index reserved_ = 0;
};

}  // namespace weft::detail
