#include "schedule/assembly/transform.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "schedule/assembly/copy.hpp"
#include "schedule/assembly/rounds.hpp"
#include "schedule/memory/pipeline.hpp"
#include "schedule/memory/storage.hpp"
#include "schedule/stages/call_steps.hpp"
#include "schedule/stages/stage_cuts.hpp"

namespace weft::detail {
namespace {

void give_homes(std::vector<PeerBox>& peer_boxes, const std::vector<Piece>& array,
                Element element) {
  for (PeerBox& peer_box : peer_boxes) {
    for (const Piece& part : pieces_within(array, peer_box.box, element)) {
      // Only a move can run backwards.
      if (std::ranges::min(part.strides) >= 0) peer_box.home = part;
    }
  }
}

/// The part of a stage with steps, or the moves of a stage without, for one chunk along `axis`.
Stage chunk_of(Stage stage, const std::vector<Piece>& sources, const std::vector<Piece>& targets,
               int axis, int chunks, int chunk) {
  stage.box = chunks_of(stage.box, axis, chunks, chunk, chunk + 1);
  for (Step& step : stage.steps) step.box = chunks_of(step.box, axis, chunks, chunk, chunk + 1);
  return connected(std::move(stage), sources, targets);
}

class Assembler {
 public:
  Assembler(CallDraft call, const ProblemOptions& options, const Platform& platform)
      : call_(std::move(call)),
        stages_(call_.stages),
        platform_(platform),
        in_place_(options.in_place),
        results_(plan_storage(call_, in_place_,
                              options.overwrite_source && !overlaps_itself(call_.source))),
        count_(static_cast<int>(stages_.size())),
        source_(piece_of(call_.source, Space::input)),
        target_(piece_of(call_.target, Space::output)) {}

  Program assemble(std::string name) {
    program_ = {.name = std::move(name), .source = call_.source, .target = call_.target};
    // Ranks may cut a phase into different stages, so the transfers that they share are numbered
    // first.
    std::vector<int> writers;
    for (int index = 0; index < count_; ++index) {
      if (results_[index].transfer == index) writers.push_back(index);
    }
    std::stable_partition(writers.begin(), writers.end(),
                          [&](int index) { return exchanges_after(index); });
    std::vector<Transfer> transfers;
    transfers.reserve(writers.size());
    for (const int index : writers) {
      Transfer transfer = transfer_after(index);
      if (returns_in_place(index)) {
        // It keeps its fence and its place in the report, but takes no memory.
        transfers.back().lifetime.last_read = transfer.lifetime.last_read;
        transfers.back().lifetime.before_fence = transfer.lifetime.before_fence;
        transfer.borrows = true;
      }
      transfers.push_back(std::move(transfer));
    }
    std::vector<TransferPieces> placed = lay_out(transfers, platform_, program_);
    placed_.resize(count_);
    for (std::size_t transfer = 0; transfer < transfers.size(); ++transfer) {
      const int index = writers[transfer];
      placed_[index] = std::move(placed[transfer]);
      if (!transfers[transfer].borrows) continue;
      placed_[index].written = placed_[index - 1].read;
      placed_[index].read = placed_[index - 1].written;
    }
    for (int index = 0; index < count_; ++index) emit(index);
    program_.in_place_safe = in_place_ || is_in_place_safe();
    return std::move(program_);
  }

 private:
  bool exchanges_after(int index) const {
    return index >= 0 && index + 1 < count_ && stages_[index].phase != stages_[index + 1].phase;
  }

  /// Where no data travels as messages, the middle of a convolution writes over what it read.
  bool returns_in_place(int index) const {
    const int phase = stages_[index].phase;
    return std::ssize(platform_.direct) + 1 == platform_.ranks && exchanges_after(index) &&
           call_.phases[phase].turns_in_place && call_.phases[phase - 1].first_axis >= 0;
  }

  Lifetime lifetime_after(int index) const {
    Lifetime life{index, index, index + 1, index, index + 1};
    for (int user = 0; user < count_; ++user) {
      if (results_[user].transfer != index) continue;
      life.first_write = std::min(life.first_write, user);
      life.last_read = std::max(life.last_read, user + 1);
    }
    life.after_fence = life.first_write;
    life.before_fence = life.last_read;
    if (!exchanges_after(index)) return life;
    while (life.after_fence > 0 && !exchanges_after(life.after_fence - 1)) --life.after_fence;
    while (life.before_fence + 1 < count_ && !exchanges_after(life.before_fence))
      ++life.before_fence;
    return life;
  }

  Transfer transfer_after(int index) const {
    const StageDraft& writer = stages_[index];
    const StageDraft& reader = stages_[index + 1];
    Transfer transfer{.traversal = {.reader_axis = first_axis(reader)}, .exchanges = 0};
    if (exchanges_after(index)) {
      transfer = transfer_between(call_.phases[writer.phase], call_.phases[reader.phase],
                                  reader.input_element, platform_);
    } else if (!reader.input_box.empty()) {
      transfer.outgoing = transfer.incoming = {{platform_.rank, reader.input_box}};
    }
    transfer.element = reader.input_element;
    transfer.lifetime = lifetime_after(index);
    if (!exchanges_after(index)) return transfer;

    // A copy at either end need not move what can be used where the caller has it.
    const bool reworked = transfer.lifetime.last_read > index + 1;
    const bool from_home = index == 0 && writer.stage.steps.empty() && !reworked;
    const bool to_home = index + 2 == count_ && reader.stage.steps.empty();
    transfer.bypass = !in_place_ || writer.phase > 0 || call_.phases.size() > 3;
    if (from_home) give_homes(transfer.outgoing, writer.view({source_}), transfer.element);
    if (to_home) give_homes(transfer.incoming, reader.view({target_}), transfer.element);
    return transfer;
  }

  static int first_axis(const StageDraft& draft) {
    for (const Step& step : draft.stage.steps) {
      if (const auto* transform = std::get_if<Transform>(&step.work)) return transform->axis;
    }
    return -1;
  }

  std::vector<Piece> pieces_of(const Storage& storage, bool reading) const {
    if (storage.kind == Storage::Kind::target) return {target_};
    if (storage.kind == Storage::Kind::source) return {source_};
    const TransferPieces& pieces = placed_[storage.transfer];
    return reading || storage.kind == Storage::Kind::read ? pieces.read : pieces.written;
  }

  void act(Action::Type type, int transfer, int first, int last) {
    for (int exchange = first; exchange < last; ++exchange) {
      add_exchange(program_, type, placed_[transfer], exchange, transfer);
    }
  }

  void emit(int index) {
    const bool receives = exchanges_after(index - 1);
    const bool sends = exchanges_after(index);
    const Storage before = index == 0 ? Storage{Storage::Kind::source} : results_[index - 1];
    const std::vector<Piece> sources =
        stages_[index].view(pieces_of(before, before.transfer == index - 1));
    const std::vector<Piece> targets = stages_[index].view(pieces_of(results_[index], false));
    const int chunks = receives || sends ? platform_.chunks : 1;
    const int early = early_chunks(chunks);
    const int axis = call_.phases[stages_[index].phase].chunk_axis;
    const bool fences = sends && !platform_.direct.empty();
    if (receives) act(Action::Type::finish, index - 1, 0, chunks);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const int late = chunks + chunk - early;
      if (receives && chunk >= early) act(Action::Type::finish, index - 1, late, late + 1);
      add_stage(program_, chunk_of(stages_[index].stage, sources, targets, axis, chunks, chunk),
                index);
      if (sends && chunks > 1) act(Action::Type::start, index, chunk, chunk + 1);
    }
    // The fence comes first because messages may land where peers read during this stage.
    if (fences) program_.actions.push_back({Action::Type::fence, 0, index});
    if (sends) act(Action::Type::start, index, chunks > 1 ? chunks : 0, 2 * chunks - early);
  }

  /// No stage may write the array while another has yet to read it.
  bool is_in_place_safe() const {
    int last_read = -1;
    int first_write = count_;
    for (const Action& action : program_.actions) {
      const auto note = [&](const Piece& piece, int draft) {
        if (piece.space == Space::input) last_read = std::max(last_read, draft);
        if (piece.space == Space::output) first_write = std::min(first_write, draft);
      };
      if (action.type == Action::Type::run) {
        for_each_piece(program_.stages[action.index],
                       [&](const Piece& piece) { note(piece, action.group); });
      } else if (action.type == Action::Type::start) {
        const Exchange& exchange = program_.exchanges[action.index];
        for (const Message& message : exchange.sends) {
          for (const Piece& piece : message.pieces) note(piece, action.group + 1);
        }
        for (const Message& message : exchange.receives) {
          for (const Piece& piece : message.pieces) note(piece, action.group);
        }
      }
    }
    if (last_read < first_write) return true;
    if (first_write == count_) return false;
    const Stage& stage = stages_[first_write].stage;
    return call_.phases.size() == 1 && !stage.steps.empty() && !overlaps_itself(call_.source) &&
           overwrites_only_itself(stage, source_, target_);
  }

  CallDraft call_;
  const std::vector<StageDraft>& stages_;
  const Platform& platform_;
  bool in_place_;
  std::vector<Storage> results_;
  int count_;
  Piece source_;
  Piece target_;
  Program program_;
  /// For each stage that a transfer follows.
  std::vector<TransferPieces> placed_;
};

Program program_in(const Problem& problem, const Decomposition& decomposition, Direction direction,
                   const Platform& platform) {
  const ProblemOptions& options = problem.options;
  CallDraft call = draft_call(problem, decomposition, direction, platform);
  if (const Direction planned = options.direction.value_or(direction); planned != direction) {
    return {.name = name_of(direction),
            .source = call.source,
            .target = call.target,
            .refusal = concat("the plan was made for the ", planned, " direction only")};
  }
  cut_stages(call, platform);
  const char* name = problem.middle ? "convolution" : name_of(direction);
  Program program = platform.rounds > 0 && !problem.shells
                        ? program_in_rounds(name, std::move(call), options.in_place, platform)
                        : Assembler(std::move(call), options, platform).assemble(name);
  program.may_overwrite_source = options.overwrite_source;
  for (const Side* side : {&program.source, &program.target}) {
    if ((side == &program.source && !options.in_place) || !overlaps_itself(*side)) continue;
    program.refusal =
        concat(program.name, " cannot write to an array whose elements overlap: ", side->layout);
  }
  return program;
}

}  // namespace

std::vector<Program> transform_programs(const Problem& problem, const Decomposition& decomposition,
                                        const Platform& platform) {
  const Direction first = problem.mirrored() ? Direction::backward : Direction::forward;
  std::vector<Program> programs;
  programs.push_back(program_in(problem, decomposition, first, platform));
  if (!problem.middle && !problem.shells)
    programs.push_back(program_in(problem, decomposition, Direction::backward, platform));
  // Overlapping frames can be read, so one direction may be of use without the other.
  const Program& wanted = programs[problem.options.direction == Direction::backward ? 1 : 0];
  if (programs.front().refusal && programs.back().refusal) refuse(*wanted.refusal);
  return programs;
}

std::vector<std::string> decomposition_notes(const Problem& problem,
                                             const Decomposition& decomposition, int ranks) {
  std::vector<std::string> notes;
  if (decomposition.forbidden_slab) {
    notes.push_back(
        concat("slabs are used although an option forbids them, because the layouts and ", ranks,
               " ranks allow no pencils"));
  }
  for (const Phase& phase : decomposition.phases) {
    const Distribution& distribution = phase.distribution;
    if (const auto& axis = phase.long_axis) {
      notes.push_back(concat("the axis is ",
                             axis->chirps ? "convolved with a chirp" : "transformed", " as ",
                             axis->rows, " rows of ", axis->columns, " points"));
    } else if (ranks > 1 && problem.options.middle_ranks != 1 && !distribution.given &&
               distribution.splits.empty() && !phase.axes.empty()) {
      notes.push_back(concat("axis ", phase.axes[0] - 1, " is transformed on one rank"));
    }
  }
  return notes;
}

}  // namespace weft::detail
