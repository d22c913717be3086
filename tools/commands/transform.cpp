#include "commands/commands.hpp"
#include "files/file_job.hpp"
#include "weft/convolution.hpp"
#include "weft/plan.hpp"

namespace weft::command {

void run_transform(const World& world, const Arguments& arguments) {
  FileJob job(world, arguments);
  Plan plan(world.comm(), job.shape(), job.type(), job.options());
  job.run(plan, [&](void* data) {
    arguments.inverse ? plan.backward_in_place(data) : plan.forward_in_place(data);
  });
  job.write(plan);
}

void run_filter(const World& world, const Arguments& arguments) {
  FileJob job(world, arguments);
  Convolution filter(world.comm(), job.shape(), job.type(), Domain::spectral, {arguments.formula},
                     job.options());
  job.run(filter, [&](void* data) { filter.execute(data, data); });
  job.write(filter);
}

}  // namespace weft::command
