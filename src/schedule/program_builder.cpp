#include "schedule/program_builder.hpp"

#include <utility>

namespace weft::detail {

void add_stage(Program& program, Stage stage, int group) {
  if (stage.steps.empty() ? stage.moves.empty() : stage.box.empty()) return;
  program.actions.push_back({Action::Type::run, static_cast<int>(program.stages.size()), group});
  program.stages.push_back(std::move(stage));
}

void add_move(Stage& stage, const Piece& from, const Piece& to) {
  if (from.box.empty()) return;
  if (from.space == to.space && from.rank == to.rank && from.offset == to.offset &&
      from.first_array == to.first_array) {
    return;
  }
  stage.moves.push_back({from, to});
}

Program copy_program(std::string name, const Side& source, const Side& target, const Link& link,
                     const Route& route, bool add) {
  Program program{.name = std::move(name), .source = source, .target = target};
  program.in_place_safe = !link.bypass;
  Link planned = link;
  if (add) {
    // A message that landed in its home would replace what it should add to.
    for (Parcel& parcel : planned.incoming) parcel.home.reset();
  }
  const Transfer transfer = lay_out({&planned, 1}, route, program).front();

  // One stage for each exchange, and a last one for the parcels that need no message.
  const auto group_of = [&](const Parcel& parcel) {
    return route.reaches(parcel.peer) ? link.exchanges : parcel.exchange;
  };
  std::vector<Stage> packs(link.exchanges + 1, Stage{.element = link.element});
  std::vector<Stage> unpacks(link.exchanges + 1, Stage{.element = link.element, .add = add});
  for (std::size_t index = 0; index < link.outgoing.size(); ++index) {
    const Parcel& parcel = link.outgoing[index];
    add_move(packs[group_of(parcel)], parcel.home.value(), transfer.written[index]);
  }
  for (std::size_t index = 0; index < link.incoming.size(); ++index) {
    const Parcel& parcel = link.incoming[index];
    add_move(unpacks[group_of(parcel)], transfer.read[index], parcel.home.value());
  }

  for (int exchange = 0; exchange < link.exchanges; ++exchange) {
    add_stage(program, std::move(packs[exchange]), 0);
    program.actions.push_back({Action::Type::start, exchange});
  }
  add_stage(program, std::move(packs.back()), 0);
  program.eager_actions = static_cast<int>(program.actions.size());
  if (!route.direct.empty()) program.actions.push_back({Action::Type::fence});
  add_stage(program, std::move(unpacks.back()), 1);
  for (int exchange = 0; exchange < link.exchanges; ++exchange) {
    program.actions.push_back({Action::Type::finish, exchange});
    add_stage(program, std::move(unpacks[exchange]), 1);
  }
  return program;
}

}  // namespace weft::detail
