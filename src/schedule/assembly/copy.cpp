#include "schedule/assembly/copy.hpp"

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

Program copy_program(std::string name, const Side& source, const Side& target,
                     const Transfer& transfer, const Platform& platform, bool add) {
  Program program{.name = std::move(name), .source = source, .target = target};
  program.in_place_safe = !transfer.bypass;
  Transfer planned = transfer;
  if (add) {
    // A message that landed in its home would replace what it should add to.
    for (PeerBox& peer_box : planned.incoming) peer_box.home.reset();
  }
  const TransferPieces pieces = lay_out({&planned, 1}, platform, program).front();

  // One stage for each exchange, and a last one for the peer boxes that need no message.
  const auto group_of = [&](const PeerBox& peer_box) {
    return platform.reaches(peer_box.peer) ? transfer.exchanges : peer_box.exchange;
  };
  std::vector<Stage> packs(transfer.exchanges + 1, Stage{.element = transfer.element});
  std::vector<Stage> unpacks(transfer.exchanges + 1,
                             Stage{.element = transfer.element, .add = add});
  for (std::size_t index = 0; index < transfer.outgoing.size(); ++index) {
    const PeerBox& peer_box = transfer.outgoing[index];
    add_move(packs[group_of(peer_box)], peer_box.home.value(), pieces.written[index]);
  }
  for (std::size_t index = 0; index < transfer.incoming.size(); ++index) {
    const PeerBox& peer_box = transfer.incoming[index];
    add_move(unpacks[group_of(peer_box)], pieces.read[index], peer_box.home.value());
  }

  for (int exchange = 0; exchange < transfer.exchanges; ++exchange) {
    add_stage(program, std::move(packs[exchange]), 0);
    program.actions.push_back({Action::Type::start, exchange});
  }
  add_stage(program, std::move(packs.back()), 0);
  program.eager_actions = static_cast<int>(program.actions.size());
  if (!platform.direct.empty()) program.actions.push_back({Action::Type::fence});
  add_stage(program, std::move(unpacks.back()), 1);
  for (int exchange = 0; exchange < transfer.exchanges; ++exchange) {
    program.actions.push_back({Action::Type::finish, exchange});
    add_stage(program, std::move(unpacks[exchange]), 1);
  }
  return program;
}

}  // namespace weft::detail
