#include "weft/halo.hpp"

#include "base/arithmetic.hpp"
#include "comm/directory/directory.hpp"
#include "plan/run/job.hpp"
#include "plan/schedulers/tiled_array.hpp"
#include "schedule/assembly/halo.hpp"

namespace weft::detail {
namespace {

constexpr int fill_program = 0;
constexpr int sum_program = 1;

/// Each periodic image is a peer box of its own.
constexpr Index most_images = 100000;

/// With one width per axis, and the periodic axes in ascending order.
Ghosts checked_ghosts(const Box& whole, const Ghosts& given) {
  TiledArray::check_whole(whole);
  const int dimensions = whole.dimensions();
  if (given.widths.size() != 1 && given.widths.size() != dimensions) {
    refuse("give one ghost width, or one for each of the ", dimensions, " axes, not ",
           given.widths.size());
  }
  for (const Index axis : given.periodic_axes) {
    if (axis < 0 || axis >= dimensions) refuse("there is no axis ", axis, " to be periodic");
  }
  Ghosts ghosts;
  Index images = 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    const Index width = given.widths[given.widths.size() == 1 ? 0 : axis];
    if (width < 0 || width > Index{1} << 40) refuse("a ghost width cannot be ", width);
    ghosts.widths.push_back(width);
    if (!given.periodic_axes.contains(axis)) continue;
    ghosts.periodic_axes.push_back(axis);
    images *= 2 * ceil_div(width, whole.extent(axis)) + 1;
    if (images > most_images) {
      refuse("the ghost cells cover more than ", most_images, " periodic images of the array");
    }
  }
  return ghosts;
}

class HaloScheduler final : public Scheduler {
 public:
  HaloScheduler(TiledArray array, const Ghosts& ghosts)
      : array_(std::move(array)),
        geometry_{array_.whole(), array_.box(), ghosts.widths, ghosts.periodic_axes},
        interior_(array_.side().layout.window(array_.box())) {
    if (overlaps_itself(array_.side())) {
      refuse("the array with its ghost cells, ", array_.side().layout, ", overlaps itself");
    }
  }

  std::string describe() const override {
    return concat("job: halo exchange; ", array_.describe_contents(), "; ",
                  array_.describe_placement(), "; ghost widths: ", to_string(geometry_.widths, ","),
                  "; periodic axes: {", to_string(geometry_.periodic_axes, ","), "}");
  }

  void prepare(Channel& channel, const Indices& /*grid*/) override {
    array_.check_tiling(channel);
    neighbours_ = find_neighbours(channel, geometry_.whole, geometry_.interior, geometry_.interior,
                                  geometry_.footprint());
    order_ = array_.prevailing_order(channel);
  }

  std::vector<Program> build(const Platform& platform) const override {
    return halo_programs(geometry_, array_.side(), neighbours_, order_, platform);
  }

  const Layout& interior() const { return interior_; }

 private:
  TiledArray array_;
  HaloGeometry geometry_;
  Layout interior_;
  Neighbours neighbours_;
  Indices order_;
};

/// Options that are copied only once a failure can be reported to the other ranks.
struct AlwaysInPlace {
  const ExchangeOptions& options;
};

Settings settings_of(const AlwaysInPlace& given) {
  Settings settings = detail::settings_of(given.options);
  settings.in_place = true;
  return settings;
}

}  // namespace
}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

Halo::Halo(MPI_Comm comm, const Box& whole, Element element, const Placement& array,
           const Ghosts& ghosts, const ExchangeOptions& options)
    : PlanBase(detail::Job::make(comm, detail::AlwaysInPlace{options},
                                 [&](const detail::Channel& channel) {
                                   const Ghosts checked = detail::checked_ghosts(whole, ghosts);
                                   return std::make_unique<detail::HaloScheduler>(
                                       detail::TiledArray(channel, "interior", whole, element,
                                                          array, options.batch, checked.widths),
                                       checked);
                                 })) {}

void Halo::fill(const Buffer& data, const Call& call) {
  job().execute(detail::fill_program, data, data, call);
}

void Halo::sum(const Buffer& data, const Call& call) {
  job().execute(detail::sum_program, data, data, call);
}

void Halo::start_fill(const Buffer& data, const Call& call) {
  job().start(detail::fill_program, data, data, call);
}

void Halo::start_sum(const Buffer& data, const Call& call) {
  job().start(detail::sum_program, data, data, call);
}

const Layout& Halo::interior_layout() const {
  return static_cast<const detail::HaloScheduler&>(job().scheduler()).interior();
}

}  // namespace weft::inline WEFT_ABI
