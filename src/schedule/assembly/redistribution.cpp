#include "schedule/assembly/redistribution.hpp"

#include <utility>

#include "base/arithmetic.hpp"
#include "schedule/assembly/copy.hpp"
#include "schedule/assembly/rounds.hpp"

namespace weft::detail {
namespace {

/// What a rank hands over in one round: enough to outweigh the fence.
constexpr Index round_bytes = Index{1} << 20;
constexpr Index most_rounds = 64;

/// The slowest axis that can be cut without shortening the runs of either side, or else the longer
/// of the two that make those runs.
Index axis_to_cut(const Box& box, const Relocation& relocation) {
  const Index read = relocation.source_order.back();
  const Index written = relocation.target_order.back();
  for (const Index axis : relocation.source_order) {
    if (axis != read && axis != written && box.extent(axis) > 1) return axis;
  }
  return box.extent(read) > box.extent(written) ? read : written;
}

/// Part `chunk` of a box that is halved again and again. Only the extents decide, so both ends of a
/// peer box cut it alike. Parts may be empty.
Box chunk_of(Box box, int chunk, int chunks, const Relocation& relocation) {
  while (chunks > 1) {
    const Index axis = axis_to_cut(box, relocation);
    const int first_half = chunks / 2;
    const Index cut = box.lower[axis] + box.extent(axis) / chunks * first_half +
                      ceil_div(box.extent(axis) % chunks * first_half, chunks);
    const bool first = chunk < first_half;
    (first ? box.upper : box.lower)[axis] = cut;
    chunk -= first ? 0 : first_half;
    chunks = first ? first_half : chunks - first_half;
  }
  return box;
}

/// The peer boxes of one round. Those that travel as messages are cut again for a pipeline.
std::vector<PeerBox> peer_boxes_for(const Relocation& relocation, Space space, int round,
                                    int rounds, const Platform& platform) {
  const bool outgoing = space == Space::input;
  const Side& side = outgoing ? relocation.source : relocation.target;
  const Neighbours& neighbours = relocation.neighbours;
  const Piece array = piece_of(side, space);
  std::vector<PeerBox> peer_boxes;
  for (const auto& [peer, box] : outgoing ? neighbours.targets : neighbours.sources) {
    const Box shared = intersect(array.box, internal_box(box, side.origin, 0, side.layout.batch));
    const Box due = chunk_of(shared, round, rounds, relocation);
    const int chunks = platform.reaches(peer) ? 1 : platform.chunks;
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const Box part = chunk_of(due, chunk, chunks, relocation);
      if (!part.empty()) peer_boxes.push_back({peer, part, chunk, cut(array, part, side.element)});
    }
  }
  return peer_boxes;
}

Transfer transfer_for(const Relocation& relocation, int round, int rounds,
                      const Platform& platform) {
  return {.element = relocation.source.element,
          .traversal = {.order = relocation.source_order},
          .outgoing = peer_boxes_for(relocation, Space::input, round, rounds, platform),
          .incoming = peer_boxes_for(relocation, Space::output, round, rounds, platform),
          .exchanges = platform.chunks,
          .bypass = !relocation.in_place};
}

/// Within one node, the data crosses in rounds through two small buffers. They are written past the
/// caches like all else, as a line comes sooner from memory than from a distant core's cache.
Program streaming_program(const Relocation& relocation, int rounds, const Platform& platform) {
  Program program{
      .name = relocation.name, .source = relocation.source, .target = relocation.target};
  std::vector<Transfer> transfers;
  for (int round = 0; round < rounds; ++round) {
    Transfer& transfer = transfers.emplace_back(transfer_for(relocation, round, rounds, platform));
    transfer.exchanges = 0;
    transfer.lifetime = {round, round, round + 1, round, round + 1};
  }
  const std::vector<TransferPieces> placed = lay_out(transfers, platform, program);
  // Each stage empties the peers' buffers of one round while it fills its own of the next.
  const Stage blank{.element = relocation.source.element, .round = true};
  Stage stage = blank;
  for (std::size_t round = 0; round < transfers.size(); ++round) {
    const Transfer& transfer = transfers[round];
    for (std::size_t i = 0; i < transfer.outgoing.size(); ++i) {
      add_move(stage, transfer.outgoing[i].home.value(), placed[round].written[i]);
    }
    add_stage(program, std::exchange(stage, blank), 0);
    program.actions.push_back({Action::Type::fence});
    for (std::size_t i = 0; i < transfer.incoming.size(); ++i) {
      add_move(stage, placed[round].read[i], transfer.incoming[i].home.value());
    }
  }
  add_stage(program, std::move(stage), 0);
  program.redistributions = 1;
  program.peers = static_cast<int>(
      std::ranges::count_if(relocation.neighbours.targets,
                            [&](const Neighbour& target) { return target.rank != platform.rank; }));
  return program;
}

int rounds_for(const Relocation& relocation, const Platform& platform) {
  const bool one_node = std::ssize(platform.direct) + 1 == platform.ranks;
  if (platform.device != Device::cpu || relocation.in_place || !one_node) return 1;
  const Index rounds = std::min(relocation.most_bytes / round_bytes, most_rounds);
  // Smaller arrays stay in the caches as they are.
  return rounds < 4 ? 1 : static_cast<int>(rounds);
}

/// Two copies with a transpose between them.
CallDraft draft_of(const Relocation& relocation) {
  CallDraft call{relocation.source, relocation.target, {{}, {.order = relocation.source_order}}};
  for (const Side* side : {&call.source, &call.target}) {
    call.stages.push_back({{.box = piece_of(*side, Space::input).box, .element = side->element},
                           static_cast<int>(call.stages.size())});
  }
  const auto internal = [&](const Box& box) {
    return internal_box(box, call.source.origin, 0, call.source.layout.batch);
  };
  for (const auto& [peer, box] : relocation.neighbours.targets) {
    call.phases[1].sent.push_back({peer, call.stages[0].stage.box, internal(box)});
  }
  for (const auto& [peer, box] : relocation.neighbours.sources) {
    call.phases[1].received.push_back({peer, internal(box), call.stages[1].stage.box});
  }
  return call;
}

Program chosen_program(const Relocation& relocation, const Platform& platform) {
  if (platform.rounds > 0) {
    return program_in_rounds(relocation.name, draft_of(relocation), relocation.in_place, platform);
  }
  const int rounds = rounds_for(relocation, platform);
  if (rounds > 1) return streaming_program(relocation, rounds, platform);
  return copy_program(relocation.name, relocation.source, relocation.target,
                      transfer_for(relocation, 0, 1, platform), platform);
}

}  // namespace

Program redistribution_program(const Relocation& relocation, const Platform& platform) {
  Program program = chosen_program(relocation, platform);
  if (overlaps_itself(relocation.target)) {
    program.refusal = concat("the destination, ", relocation.target.layout, ", overlaps itself");
  }
  return program;
}

}  // namespace weft::detail
