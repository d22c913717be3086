#include <gtest/gtest.h>

#include <map>

#include "schedule/assembly/transform.hpp"

// A run shows memory that is reused too early only if the messages happen to be slow.

namespace weft::test {
namespace {

using namespace detail;

struct Range {
  Index first;
  Index last;
  bool written;
};

Range range_of(const Piece& piece, Element element, bool written) {
  const Layout layout{.box = piece.box, .strides = piece.strides};
  return {piece.offset, piece.offset + layout.size() * static_cast<Index>(element.bytes), written};
}

/// The parts of this rank's workspace that an action touches.
std::vector<Range> ranges_of(const Program& program, const Action& action, int rank) {
  std::vector<Range> ranges;
  if (action.type == Action::Type::start) {
    const Exchange& exchange = program.exchanges[action.index];
    for (const auto* list : {&exchange.sends, &exchange.receives}) {
      for (const Message& message : *list) {
        ranges.push_back({message.offset, message.offset + message.bytes, list != &exchange.sends});
      }
    }
  }
  if (action.type != Action::Type::run) return ranges;
  const Stage& stage = program.stages[action.index];
  const auto add = [&](const Piece& piece, Element element, bool written) {
    if (piece.space != Space::workspace || piece.rank != rank) return;
    ranges.push_back(range_of(piece, element, written));
  };
  for (const Piece& piece : stage.sources) add(piece, stage.element, false);
  for (const Piece& piece : stage.destinations) add(piece, stage.steps.back().element, true);
  for (const Move& move : stage.moves) {
    add(move.from, stage.element, false);
    add(move.to, stage.element, true);
  }
  return ranges;
}

/// The pairs of a message under way and another use of its memory, of which one writes.
int count_hazards(const Program& program, int rank) {
  std::map<int, std::vector<Range>> under_way;
  int hazards = 0;
  for (const Action& action : program.actions) {
    const std::vector<Range> ranges = ranges_of(program, action, rank);
    for (const auto& [exchange, messages] : under_way) {
      for (const Range& message : messages) {
        for (const Range& range : ranges) {
          const bool meet = range.first < message.last && message.first < range.last;
          hazards += meet && (range.written || message.written) ? 1 : 0;
        }
      }
    }
    if (action.type == Action::Type::start) under_way[action.index] = ranges;
    if (action.type == Action::Type::finish) under_way.erase(action.index);
  }
  return hazards;
}

TEST(Pipelines, NothingTouchesAMessageUnderWay) {
  const std::pair<Indices, Indices> cases[] = {
      {{24, 20, 18}, {2, 4}}, {{24, 20, 18}, {2, 2, 2}}, {{6, 8, 10, 12}, {4, 2}}, {{1031}, {8}}};
  const std::optional<Middle> middles[] = {std::nullopt, Middle{Domain::spectral, {Scale{2}}}};
  for (const auto& [shape, grid] : cases) {
    for (const auto& middle : middles) {
      const Problem problem = make_problem(shape, ElementType::float64, {}, middle, {});
      const Decomposition decomposition = decompose(problem, {}, grid, 8);
      for (const int chunks : {1, 2, 3, 8}) {
        for (const std::vector<int>& direct : {std::vector<int>{}, {4}}) {
          const Platform platform{
              .rank = 5, .ranks = 8, .direct = direct, .chunks = chunks, .accepts = [](auto&&...) {
                return false;
              }};
          for (const Program& program : transform_programs(problem, decomposition, platform)) {
            EXPECT_EQ(count_hazards(program, 5), 0)
                << program.name << " of " << to_string(shape) << " on " << to_string(grid) << " in "
                << chunks;
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
