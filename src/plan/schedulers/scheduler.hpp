#pragma once

#include <memory>
#include <string>
#include <vector>

#include "comm/channel.hpp"
#include "program/program.hpp"
#include "schedule/platform.hpp"

namespace weft::detail {

/// What a plan does, apart from how it is routed and run. Its constructor is local, and refuses
/// what one rank can see to be wrong.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// All that the ranks must agree on, as "name: value; name: value".
  virtual std::string describe() const = 0;

  /// Collective, once the ranks agree: checks and searches that need the other ranks. An empty
  /// `grid` leaves the choice to the scheduler. It is called again only with one of `grids()`.
  virtual void prepare(Channel& channel, const Indices& grid) = 0;

  /// Local. The first program gives the plan its input and output sides.
  virtual std::vector<Program> build(const Platform& platform) const = 0;

  /// The grid in use, and those worth timing, best guess first.
  virtual Indices grid() const { return {}; }
  virtual std::vector<Indices> grids() const { return {}; }
  virtual std::vector<std::string> notes() const { return {}; }
  /// What the slots of its formulas hold at first.
  virtual std::vector<Variable> variables() const { return {}; }

  /// The same without the user's operations, for the tuner to run; null if there are none.
  virtual std::unique_ptr<Scheduler> rehearsal() const { return nullptr; }
};

}  // namespace weft::detail
