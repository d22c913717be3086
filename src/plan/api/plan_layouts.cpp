#include "base/environment.hpp"
#include "plan/schedulers/transform_scheduler.hpp"
#include "weft/plan.hpp"

namespace weft::inline WEFT_ABI {

Layouts plan_layouts(MPI_Comm comm, const Indices& shape, ElementType type,
                     const Options& options) {
  using namespace detail;
  Layouts layouts;
  Channel::open(comm, [&](const std::shared_ptr<Channel>& channel) {
    const int ranks = channel->size();
    const Settings settings = settings_of(options);
    TransformScheduler scheduler(
        make_problem(shape, type, problem_options(options), {}, channel->cartesian_grid()), ranks);
    check_agreement(*channel, concat(scheduler.describe(), "; ", describe(settings)));
    scheduler.prepare(*channel, {});
    channel->collectively([&] {
      const Tuning& tuning = settings.tuning;
      const bool tuned = tuning.effort != Effort::estimate || !tuning.wisdom.empty();
      if (tuned && scheduler.grids().size() > 1) {
        refuse("tuning may choose another grid than ", scheduler.grid(),
               ", and with it other layouts; give a grid");
      }
      const Device device = environment_choice<Device>("WEFT_DEVICE").value_or(options.device);
      const Choices choices = with_transport(
          {.grid = scheduler.grid(), .engine = allowed_engines(settings, device).front()},
          *allowed_transports(settings, device, nullptr, ranks).front(), settings);
      const std::vector<Program> programs =
          scheduler.build(make_platform(channel->rank(), ranks, channel->node_ranks(), choices, 1));
      const Program& forward = programs.front();
      layouts = {.input = forward.source.layout,
                 .output = forward.target.layout,
                 .input_bytes = static_cast<std::size_t>(forward.source.bytes),
                 .output_bytes = static_cast<std::size_t>(forward.target.bytes),
                 .in_place_bytes = in_place_bytes(programs),
                 .grid = scheduler.grid()};
    });
  });
  return layouts;
}

}  // namespace weft::inline WEFT_ABI
