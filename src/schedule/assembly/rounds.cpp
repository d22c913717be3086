#include "schedule/assembly/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "geometry/axis_set.hpp"
#include "schedule/assembly/copy.hpp"
#include "schedule/memory/homes.hpp"
#include "schedule/memory/refill.hpp"
#include "schedule/memory/storage.hpp"

// A transpose that leaves the last axis alone is cut along that axis. Rows have one length before
// and after it, so each round writes only the columns that it has read, and the stages on both
// sides work on the way. Any other pass is cut along its slowest axes, and leaves the rest to a
// `Refill`.

namespace weft::detail {
namespace {

/// Columns are cut at multiples of this. Narrower ones are slower than the copies of a `Refill`.
constexpr Index column_bytes = 128;
/// Keeps the program itself small.
constexpr Index most_peer_boxes = 1 << 16;
/// Where each round brings something for every region of a `Refill`, its moves grow with the square
/// of the rounds. A program may have this many, and some more for each box that arrives.
constexpr Index most_moves = 1 << 15;
constexpr Index moves_per_arrival = 64;

/// The axes that the steps of a stage need whole.
AxisSet whole_axes(const Stage& stage) {
  AxisSet whole;
  for (const Step& step : stage.steps) {
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      whole.set(transform->axis);
      continue;
    }
    for (const StageOperation& operation : std::get<Elementwise>(step.work).operations) {
      const auto* callback = std::get_if<Callback>(&operation);
      if (callback != nullptr && callback->line_axis) whole.set(*callback->line_axis + 1);
      if (const auto* solve = std::get_if<SolveLines>(&operation)) whole.set(solve->axis);
      if (fields_from(operation) > 0 || std::holds_alternative<SumBatch>(operation)) whole.set(0);
    }
  }
  return whole;
}

/// The stage for the lines that pass through `part`.
Stage confined(Stage stage, const Box& part) {
  const AxisSet whole = whole_axes(stage);
  const auto confine = [&](Box& box) {
    for (int axis = 0; axis < box.dimensions(); ++axis) {
      if (whole[axis]) continue;
      box.lower[axis] = part.lower[axis];
      box.upper[axis] = part.upper[axis];
    }
  };
  confine(stage.box);
  for (Step& step : stage.steps) confine(step.box);
  return stage;
}

Box hull_of(const std::vector<PeerBox>& peer_boxes) {
  Box hull = peer_boxes.front().box;
  for (const PeerBox& peer_box : peer_boxes) {
    for (int axis = 0; axis < hull.dimensions(); ++axis) {
      hull.lower[axis] = std::min(hull.lower[axis], peer_box.box.lower[axis]);
      hull.upper[axis] = std::max(hull.upper[axis], peer_box.box.upper[axis]);
    }
  }
  return hull;
}

Index least_columns(Element element) {
  return std::max<Index>(column_bytes / static_cast<Index>(element.bytes), 1);
}

/// Part `part` of a box that is cut along its last axis. Parts may be empty.
Box columns_of(Box box, Element element, Index parts, Index part) {
  const int last = box.dimensions() - 1;
  const Index columns = box.extent(last);
  const Index unit = least_columns(element);
  const auto start = [&, first = box.lower[last]](Index number) {
    return first + std::min(unit * share_start(ceil_div(columns, unit), parts, number), columns);
  };
  box.lower[last] = start(part);
  box.upper[last] = start(part + 1);
  return box;
}

/// Whether each round's boxes on one side make up whole lines of the stage next to them.
bool works_by_rounds(const Stage& stage, const std::vector<Transfer>& rounds, bool writes) {
  if (stage.steps.empty() || stage.box.empty() || stage.result_box().empty()) return false;
  return std::ranges::all_of(rounds, [&](const Transfer& round) {
    const std::vector<PeerBox>& peer_boxes = writes ? round.outgoing : round.incoming;
    if (peer_boxes.empty()) return true;
    const Stage part = confined(stage, hull_of(peer_boxes));
    Index missing = (writes ? part.result_box() : part.box).count();
    for (const PeerBox& peer_box : peer_boxes) missing -= peer_box.box.count();
    return missing == 0;
  });
}

class RoundAssembler {
 public:
  RoundAssembler(CallDraft call, bool in_place, const Platform& platform)
      : call_(std::move(call)),
        stages_(call_.stages),
        platform_(platform),
        homes_(call_.source, call_.target, in_place, alignment(), platform.rank),
        at_{{piece_of(call_.source, Space::input)}, call_.source.element},
        target_{{piece_of(call_.target, Space::output)}, call_.target.element} {}

  Program assemble(std::string name) {
    program_ = {.name = std::move(name), .source = call_.source, .target = call_.target};
    const auto crowded = [&](const PhaseDraft& phase) {
      return std::ssize(phase.sent) + std::ssize(phase.received) >
             most_peer_boxes / platform_.rounds;
    };
    if (!homes_.usable() || std::ranges::any_of(call_.phases, crowded) ||
        std::ranges::any_of(stages_, [](const StageDraft& draft) { return !!draft.fold; })) {
      return given_up();
    }
    const StageDraft& last = stages_.back();
    if (stores(last.stage) && last.stage.steps.size() > 1 && (count() == 1 || !keeps_shape(last))) {
      split_last_stage(stages_);
    }
    bool done = false;
    for (int index = 0; index < count(); ++index) {
      if (transposes_after(index)) {
        done = transpose(index, done);
      } else if (!std::exchange(done, false)) {
        run_locally(index, stages_[index].stage, home_after(index));
      }
    }
    if (moves_left_ < 0) return given_up();
    homes_.place(program_);
    return std::move(program_);
  }

 private:
  /// A program that fits no limit.
  Program given_up() const {
    return {.name = program_.name,
            .source = call_.source,
            .target = call_.target,
            .workspace_bytes = boundless};
  }

  int count() const { return static_cast<int>(stages_.size()); }
  bool transposes_after(int index) const {
    return index + 1 < count() && stages_[index].phase != stages_[index + 1].phase;
  }
  Index alignment() const {
    const bool computes = std::ranges::any_of(
        stages_, [](const StageDraft& draft) { return !draft.stage.steps.empty(); });
    return computes ? static_cast<Index>(size_of(stages_[0].stage.precision)) : 0;
  }

  /// Where stage `index` should find its data.
  Home home_before(int index) {
    const auto stays = [&](const StageDraft& draft) {
      return draft.phase == stages_.back().phase &&
             (draft.stage.steps.empty() || keeps_shape(draft));
    };
    if (std::all_of(stages_.begin() + index, stages_.end(), stays)) return target_;
    // A store goes straight to the caller's array, so it cannot wait for room there.
    const Stage& stage = stages_[index].stage;
    return homes_.after(at_, stage.box, stage.element, !stores(stage));
  }

  Home home_after(int index) {
    if (!transposes_after(index)) return home_before(index + 1);
    const Stage& stage = stages_[index].stage;
    return homes_.after(at_, stage.result_box(), stage.result_element());
  }

  bool overlaps(const Home& to) const { return homes_.in_array(at_) && homes_.in_array(to); }

  static Stage copy_like(const Stage& stage) {
    return {
        .precision = stage.precision, .box = stage.result_box(), .element = stage.result_element()};
  }

  /// Copies are reported apart from the stage that they serve.
  void add(Stage stage, int index) {
    const int group = stage.steps.empty() ? count() + index : index;
    add_stage(program_, std::move(stage), group);
  }

  /// Runs a stage from where the data is to `to`.
  void run_locally(int index, const Stage& stage, const Home& to) {
    const bool clashes = overlaps(to);
    const bool own_place = clashes && at_.pieces.size() == to.pieces.size() &&
                           overwrites_only_itself(stage, at_.pieces[0], to.pieces[0]);
    if (!clashes || own_place) {
      const std::ptrdiff_t kept = own_place && stage.steps.empty() ? 1 : 0;
      add(connected(stage, {at_.pieces.begin() + kept, at_.pieces.end()}, to.pieces), index);
    } else if (stores(stage)) {
      run_locally(index, {.box = stage.box, .element = stage.element},
                  keeps_shape({stage}) ? to : homes_.after(at_, stage.box, stage.element, false));
      add(connected(stage, at_.pieces, to.pieces), index);
    } else {
      Indices axes;
      for (const Index axis : slowest_first(at_.pieces[0])) {
        if (!whole_axes(stage)[axis]) axes.push_back(axis);
      }
      std::vector<Transfer> rounds;
      for (int round = 0; round < platform_.rounds; ++round) {
        const Box part = part_of(stage.result_box(), axes, platform_.rounds, round);
        if (part.empty()) continue;
        const std::vector<PeerBox> own{{platform_.rank, part}};
        rounds.push_back({to.element, {.order = slowest_first(to.pieces[0])}, own, own, 0});
      }
      pass(index, rounds, stage, copy_like(stage), to, false);
    }
    at_ = to;
  }

  std::vector<Transfer> rounds_after(int index, bool by_columns) const {
    const PhaseDraft& from = call_.phases[stages_[index].phase];
    const PhaseDraft& to = call_.phases[stages_[index + 1].phase];
    Indices axes = Indices::filled(stages_[index].stage.box.dimensions(), 0);
    std::iota(axes.begin(), axes.end(), 0);
    std::vector<Transfer> rounds(platform_.rounds,
                                 {.element = stages_[index + 1].input_element,
                                  .traversal = {from.last_axis, to.first_axis, to.order}});
    for (int round = 0; round < platform_.rounds; ++round) {
      const auto list = [&](const std::vector<BoxPair>& pairs, std::vector<PeerBox>& peer_boxes) {
        for (const auto& [peer, before, after] : pairs) {
          const Box common = intersect(before, after);
          if (common.empty()) continue;
          const Box part = by_columns
                               ? columns_of(common, rounds[round].element, platform_.rounds, round)
                               : part_of(common, axes, platform_.rounds, round);
          if (!part.empty()) peer_boxes.push_back({peer, part});
        }
      };
      list(to.sent, rounds[round].outgoing);
      list(to.received, rounds[round].incoming);
    }
    return rounds;
  }

  /// Runs stage `index`, unless it is `done`, and the transpose after it. Returns whether the next
  /// stage ran too.
  bool transpose(int index, bool done) {
    Stage writer = done ? copy_like(stages_[index].stage) : stages_[index].stage;
    const Stage& next = stages_[index + 1].stage;
    const int last = next.box.dimensions() - 1;
    const Index columns = std::max(writer.result_box().extent(last), next.box.extent(last));
    const bool by_columns =
        call_.phases[stages_[index + 1].phase].keeps_columns &&
        ceil_div(columns, platform_.rounds) >= least_columns(stages_[index + 1].input_element);
    const std::vector<Transfer> rounds = rounds_after(index, by_columns);
    const auto suits = [&](const Home& home) {
      if (!homes_.in_array(home)) return true;
      const Piece& piece = home.pieces[0];
      return is_row_major(piece) && (!by_columns || (piece.box.extent(last) == columns &&
                                                     home.element.bytes == next.element.bytes));
    };
    if (!suits(at_) || (!writer.steps.empty() && !works_by_rounds(writer, rounds, true))) {
      run_locally(index, writer, home_after(index));
      writer = copy_like(writer);
    }
    const auto safe = [&](const Home& home) {
      return !overlaps(home) || (by_columns && suits(at_) && suits(home));
    };
    // A home that is only considered must not count, so it comes from a copy of the homes.
    const Homes before = homes_;
    Home to = home_after(index + 1);
    const bool reads = works_by_rounds(next, rounds, false) && safe(to);
    if (!reads) {
      homes_ = before;
      to = home_before(index + 1);
      if (by_columns && !safe(to)) to = homes_.after(at_, next.box, next.element);
    }
    const int peers = program_.peers;
    const int transposes = program_.redistributions;
    pass(index, rounds, writer, reads ? next : Stage{.box = next.box, .element = next.element}, to,
         safe(to));
    program_.peers =
        peers + static_cast<int>(std::ranges::count_if(rounds[0].outgoing, [&](const PeerBox& box) {
          return box.peer != platform_.rank;
        }));
    program_.redistributions = transposes + (platform_.ranks > 1 ? 1 : 0);
    at_ = to;
    return reads;
  }

  /// Takes the data through the workspace to `to`. Unless that is `safe` from what is still unread,
  /// the reader only copies.
  void pass(int index, const std::vector<Transfer>& rounds, const Stage& writer,
            const Stage& reader, const Home& to, bool safe) {
    std::optional<Refill> refill;
    if (!safe) {
      refill.emplace(Refill::Contents{at_.pieces[0], at_.element},
                     Refill::Contents{to.pieces[0], to.element}, homes_.room(), platform_.rounds,
                     homes_.spare());
    }
    const std::vector<Piece> direct(to.pieces.begin() + (safe ? 0 : 1), to.pieces.end());
    for (const Transfer& round : rounds) {
      if (moves_left_ < 0) return;
      moves_left_ += moves_per_arrival * std::ssize(round.incoming);
      const TransferPieces pieces = lay_out({&round, 1}, platform_, program_, transfers_).front();
      if (!round.outgoing.empty()) {
        const Stage part = confined(writer, hull_of(round.outgoing));
        add(connected(part, at_.pieces, pieces.written), index);
        if (refill && !writer.steps.empty()) refill->release(part.box);
        for (const PeerBox& peer_box : round.outgoing) {
          if (refill && writer.steps.empty()) refill->release(peer_box.box);
        }
      }
      const bool fences = round.exchanges > 0 && !platform_.direct.empty();
      if (round.exchanges > 0) exchange(pieces, index, fences);
      const int reading = index + round.exchanges;
      if (!round.incoming.empty()) {
        add(connected(confined(reader, hull_of(round.incoming)), pieces.read, direct), reading);
      }
      if (refill) {
        for (Stage& stage : refill->take(pieces.read, &round == &rounds.back())) {
          moves_left_ -= std::ssize(stage.moves);
          add(std::move(stage), reading);
        }
      }
      // The next round uses the same memory.
      if (fences) program_.actions.push_back({Action::Type::fence, 0, index});
    }
    if (refill) homes_.note_spare(refill->spare_bytes());
  }

  void exchange(const TransferPieces& pieces, int index, bool fences) {
    ++transfers_;
    add_exchange(program_, Action::Type::start, pieces, 0, index);
    if (fences) program_.actions.push_back({Action::Type::fence, 0, index});
    add_exchange(program_, Action::Type::finish, pieces, 0, index);
  }

  CallDraft call_;
  std::vector<StageDraft>& stages_;
  const Platform& platform_;
  Homes homes_;
  /// Where the data is.
  Home at_;
  Home target_;
  Program program_;
  int transfers_ = 0;
  Index moves_left_ = most_moves;
};

}  // namespace

Program program_in_rounds(std::string name, CallDraft call, bool in_place,
                          const Platform& platform) {
  Program program = RoundAssembler(std::move(call), in_place, platform).assemble(std::move(name));
  program.in_place_safe = in_place;
  return program;
}

}  // namespace weft::detail
