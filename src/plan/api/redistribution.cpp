#include "weft/redistribution.hpp"

#include "base/fail.hpp"
#include "comm/directory/directory.hpp"
#include "plan/run/job.hpp"
#include "plan/schedulers/tiled_array.hpp"
#include "schedule/assembly/redistribution.hpp"

namespace weft::detail {
namespace {

class RedistributionScheduler final : public Scheduler {
 public:
  RedistributionScheduler(TiledArray input, TiledArray output, bool in_place)
      : input_(std::move(input)), output_(std::move(output)), in_place_(in_place) {}

  std::string describe() const override {
    return concat("job: redistribution; ", input_.describe_contents(), "; ",
                  input_.describe_placement(), "; ", output_.describe_placement());
  }

  void prepare(Channel& channel, const Indices& /*grid*/) override {
    input_.check_tiling(channel);
    output_.check_tiling(channel);
    neighbours_ = find_neighbours(channel, input_.whole(), input_.box(), output_.box());
    input_order_ = input_.prevailing_order(channel);
    output_order_ = output_.prevailing_order(channel);
    const Index kept = intersect(input_.box(), output_.box()).count();
    const Side& side = input_.side();
    most_bytes_ = (std::max(input_.box().count(), output_.box().count()) - kept) *
                  side.layout.batch * static_cast<Index>(side.element.bytes);
    channel.maximum({&most_bytes_, 1});
  }

  std::vector<Program> build(const Platform& platform) const override {
    const Neighbours reversed{.targets = neighbours_.sources, .sources = neighbours_.targets};
    return {redistribution_program({"forward", input_.side(), output_.side(), neighbours_,
                                    input_order_, output_order_, most_bytes_, in_place_},
                                   platform),
            redistribution_program({"backward", output_.side(), input_.side(), reversed,
                                    output_order_, input_order_, most_bytes_, in_place_},
                                   platform)};
  }

 private:
  TiledArray input_;
  TiledArray output_;
  bool in_place_;
  Neighbours neighbours_;
  Indices input_order_;
  Indices output_order_;
  Index most_bytes_ = 0;
};

int program_of(Direction direction) { return direction == Direction::forward ? 0 : 1; }

}  // namespace
}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

Redistribution::Redistribution(MPI_Comm comm, const Box& whole, Element element,
                               const Placement& input, const Placement& output,
                               const ExchangeOptions& options)
    : PlanBase(detail::Job::make(comm, options, [&](const detail::Channel& channel) {
        detail::TiledArray from(channel, "input", whole, element, input, options.batch);
        detail::TiledArray to(channel, "output", whole, element, output, options.batch);
        return std::make_unique<detail::RedistributionScheduler>(from, to, options.in_place);
      })) {}

void Redistribution::forward(const Buffer& input, const Buffer& output, const Call& call) {
  job().execute(detail::program_of(Direction::forward), input, output, call);
}

void Redistribution::backward(const Buffer& output, const Buffer& input, const Call& call) {
  job().execute(detail::program_of(Direction::backward), output, input, call);
}

void Redistribution::forward_in_place(const Buffer& data, const Call& call) {
  forward(data, data, call);
}

void Redistribution::backward_in_place(const Buffer& data, const Call& call) {
  backward(data, data, call);
}

void Redistribution::start(Direction direction, const Buffer& source, const Buffer& destination,
                           const Call& call) {
  job().start(detail::program_of(direction), source, destination, call);
}

Placement pencil(const Indices& shape, const Indices& grid, int axis, int rank, bool contiguous) {
  if (axis < 0 || axis >= shape.size() || grid.size() >= shape.size()) {
    detail::refuse("the shape ", shape, " has no pencil along axis ", axis, " on the grid ", grid);
  }
  Indices splits;
  for (int other = 0; other < grid.size(); ++other) {
    if (other == axis) splits.push_back(1);
    splits.push_back(grid[other]);
  }
  Placement placement{.box = split_box(shape, splits, rank)};
  for (int level = 1; contiguous && level <= shape.size(); ++level) {
    placement.order.push_back((axis + level) % shape.size());
  }
  return placement;
}

}  // namespace weft::inline WEFT_ABI
