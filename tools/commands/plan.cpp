#include "weft/plan.hpp"

#include "commands/commands.hpp"
#include "problem.hpp"
#include "refusal.hpp"

namespace weft::command {

void run_plan(const World& world, const Arguments& arguments) {
  const Indices& shape = arguments.shape;
  if (shape.empty()) refuse("plan needs --shape, such as 8192x8192x8192");
  const Machine machine{.ranks = arguments.ranks > 0 ? arguments.ranks : world.size(),
                        .ranks_per_node = arguments.ranks_per_node,
                        .rank = arguments.rank};
  Options options = arguments.options;
  options.kinds = parse_kinds(arguments.kind.value_or("c2c"), shape.size());
  const ElementType type = physical_type(options.kinds, arguments.single.value_or(false), false);
  const Report report = dry_run(machine, shape, type, options);
  world.print(arguments.json ? report.json() : report.text());
}

}  // namespace weft::command
