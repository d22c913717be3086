#include "schedule/assembly/copy.hpp"

#include <utility>

namespace weft::detail {

void add_stage(Program& program, Stage stage, int group) {
  if (stage.steps.empty() ? stage.moves.empty() : stage.box.empty()) return;
  program.actions.push_back({Action::Type::run, static_cast<int>(program.stages.size()), group});
  program.stages.push_back(std::move(stage));
}

void add_exchange(Program& program, Action::Type type, const TransferPieces& pieces, int exchange,
                  int group) {
  const bool widens = type == Action::Type::finish;
  const Action action{type, pieces.first_exchange + exchange, group};
  const Stage& stage = (widens ? pieces.widening : pieces.narrowing)[exchange];
  if (widens) program.actions.push_back(action);
  if (!stage.moves.empty()) {
    program.conversions[static_cast<int>(program.stages.size())] = {pieces.narrow_bytes, widens};
    add_stage(program, stage, -2 * group - (widens ? 2 : 1));
  }
  if (!widens) program.actions.push_back(action);
}

void add_move(Stage& stage, const Piece& from, const Piece& to) {
  if (from.box.empty()) return;
  if (from.space == to.space && from.rank == to.rank && from.offset == to.offset &&
      from.first_array == to.first_array) {
    return;
  }
  stage.moves.push_back({from, to});
}

std::vector<Piece> pieces_within(const std::vector<Piece>& pieces, const Box& box,
                                 Element element) {
  std::vector<Piece> parts;
  for (const Piece& piece : pieces) {
    if (Piece part = cut(piece, box, element); !part.box.empty()) parts.push_back(part);
  }
  return parts;
}

Stage connected(Stage stage, const std::vector<Piece>& sources, const std::vector<Piece>& targets) {
  const std::vector<Piece> read = pieces_within(sources, stage.box, stage.element);
  if (!stage.steps.empty()) {
    stage.sources = read;
    stage.destinations = pieces_within(targets, stage.result_box(), stage.result_element());
    return stage;
  }
  for (const Piece& from : read) {
    for (const Piece& to : pieces_within(targets, from.box, stage.element)) {
      add_move(stage, cut(from, to.box, stage.element), to);
    }
  }
  return stage;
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
  if (!platform.direct.empty()) program.actions.push_back({Action::Type::fence});
  add_stage(program, std::move(unpacks.back()), 1);
  for (int exchange = 0; exchange < transfer.exchanges; ++exchange) {
    program.actions.push_back({Action::Type::finish, exchange});
    add_stage(program, std::move(unpacks[exchange]), 1);
  }
  return program;
}

}  // namespace weft::detail
