#include "schedule/transform_program.hpp"

#include <algorithm>

#include "schedule/parcels.hpp"
#include "schedule/program_builder.hpp"
#include "schedule/storage.hpp"

namespace weft::detail {
namespace {

std::vector<Piece> pieces_within(const std::vector<Piece>& pieces, const Box& box,
                                 Element element) {
  std::vector<Piece> parts;
  for (const Piece& piece : pieces) {
    if (Piece part = cut(piece, box, element); !part.box.empty()) parts.push_back(part);
  }
  return parts;
}

void give_homes(std::vector<Parcel>& parcels, const std::vector<Piece>& array, Element element) {
  for (Parcel& parcel : parcels) {
    for (const Piece& part : pieces_within(array, parcel.box, element)) {
      // Only a move can run backwards.
      if (std::ranges::min(part.strides) >= 0) parcel.home = part;
    }
  }
}

/// The pieces in the axes of the leg.
std::vector<Piece> seen_by(const Leg& leg, const std::vector<Piece>& pieces) {
  if (pieces.empty() || !leg.fold || pieces[0].box.dimensions() == leg.stage.box.dimensions()) {
    return pieces;
  }
  return folded(pieces[0], leg.stage.element, *leg.fold);
}

/// The part of a stage with steps, or the moves of a stage without, for one chunk along `axis`.
Stage chunk_of(Stage stage, const std::vector<Piece>& sources, const std::vector<Piece>& targets,
               int axis, int chunks, int chunk) {
  stage.box = chunks_of(stage.box, axis, chunks, chunk, chunk + 1);
  for (Step& step : stage.steps) step.box = chunks_of(step.box, axis, chunks, chunk, chunk + 1);
  const std::vector<Piece> read = pieces_within(sources, stage.box, stage.element);
  if (!stage.steps.empty()) {
    stage.sources = read;
    stage.destinations = pieces_within(targets, stage.steps.back().box, stage.steps.back().element);
    return stage;
  }
  for (const Piece& from : read) {
    for (const Piece& to : pieces_within(targets, from.box, stage.element)) {
      add_move(stage, cut(from, to.box, stage.element), to);
    }
  }
  return stage;
}

class Assembler {
 public:
  Assembler(Course course, bool in_place, const Route& route)
      : course_(std::move(course)),
        legs_(course_.legs),
        route_(route),
        in_place_(in_place),
        results_(plan_storage(course_, in_place)),
        count_(static_cast<int>(legs_.size())),
        source_(piece_of(course_.source, Space::input)),
        target_(piece_of(course_.target, Space::output)) {}

  Program assemble(std::string name) {
    program_ = {.name = std::move(name), .source = course_.source, .target = course_.target};
    // Ranks may cut a visit into different legs, so the links that they share are numbered first.
    std::vector<int> writers;
    for (int index = 0; index < count_; ++index) {
      if (results_[index].link == index) writers.push_back(index);
    }
    std::stable_partition(writers.begin(), writers.end(),
                          [&](int index) { return exchanges_after(index); });
    std::vector<Link> links;
    links.reserve(writers.size());
    for (const int index : writers) {
      Link link = link_after(index);
      if (returns_in_place(index)) {
        // It keeps its fence and its place in the report, but takes no memory.
        links.back().lifetime.last_read = link.lifetime.last_read;
        links.back().lifetime.before_fence = link.lifetime.before_fence;
        link.borrows = true;
      }
      links.push_back(std::move(link));
    }
    std::vector<Transfer> transfers = lay_out(links, route_, program_);
    transfers_.resize(count_);
    for (std::size_t link = 0; link < links.size(); ++link) {
      const int index = writers[link];
      transfers_[index] = std::move(transfers[link]);
      if (!links[link].borrows) continue;
      transfers_[index].written = transfers_[index - 1].read;
      transfers_[index].read = transfers_[index - 1].written;
    }
    for (int index = 0; index < count_; ++index) emit(index);
    program_.in_place_safe = in_place_ || is_in_place_safe();
    return std::move(program_);
  }

 private:
  bool exchanges_after(int index) const {
    return index >= 0 && index + 1 < count_ && legs_[index].visit != legs_[index + 1].visit;
  }

  /// Where no data travels as messages, the middle of a convolution writes over what it read.
  bool returns_in_place(int index) const {
    const int visit = legs_[index].visit;
    return std::ssize(route_.direct) + 1 == route_.ranks && exchanges_after(index) &&
           course_.visits[visit].turns_in_place && course_.visits[visit - 1].first_axis >= 0;
  }

  Lifetime lifetime_after(int index) const {
    Lifetime life{index, index, index + 1, index, index + 1};
    for (int user = 0; user < count_; ++user) {
      if (results_[user].link != index) continue;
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

  Link link_after(int index) const {
    const Leg& writer = legs_[index];
    const Leg& reader = legs_[index + 1];
    Link link{.traversal = {.reader_axis = first_axis(reader)}, .exchanges = 0};
    if (exchanges_after(index)) {
      link = link_between(course_.visits[writer.visit], writer, course_.visits[reader.visit],
                          reader, route_);
    } else if (const Box& box = reader.fold ? writer.result_box() : reader.stage.box;
               !box.empty()) {
      link.outgoing = link.incoming = {{route_.rank, box}};
    }
    link.element = reader.fold ? writer.result_element() : reader.stage.element;
    link.lifetime = lifetime_after(index);
    if (!exchanges_after(index)) return link;

    // A copy at either end need not move what can be used where the caller has it.
    const bool reworked = link.lifetime.last_read > index + 1;
    const bool from_home = index == 0 && writer.stage.steps.empty() && !reworked;
    const bool to_home = index + 2 == count_ && reader.stage.steps.empty();
    link.bypass = !in_place_ || writer.visit > 0 || course_.visits.size() > 3;
    if (from_home) give_homes(link.outgoing, seen_by(writer, {source_}), link.element);
    if (to_home) give_homes(link.incoming, seen_by(reader, {target_}), link.element);
    return link;
  }

  static int first_axis(const Leg& leg) {
    for (const Step& step : leg.stage.steps) {
      if (const auto* transform = std::get_if<Transform>(&step.work)) return transform->axis;
    }
    return -1;
  }

  std::vector<Piece> pieces_of(const Storage& storage, bool reading) const {
    if (storage.kind == Storage::Kind::target) return {target_};
    if (storage.kind == Storage::Kind::source) return {source_};
    const Transfer& transfer = transfers_[storage.link];
    return reading || storage.kind == Storage::Kind::read ? transfer.read : transfer.written;
  }

  void act(Action::Type type, int link, int first, int last) {
    for (int exchange = first; exchange < last; ++exchange) {
      program_.actions.push_back({type, transfers_[link].first_exchange + exchange, link});
    }
  }

  void emit(int index) {
    const bool receives = exchanges_after(index - 1);
    const bool sends = exchanges_after(index);
    const Storage before = index == 0 ? Storage{Storage::Kind::source} : results_[index - 1];
    const std::vector<Piece> sources =
        seen_by(legs_[index], pieces_of(before, before.link == index - 1));
    const std::vector<Piece> targets = seen_by(legs_[index], pieces_of(results_[index], false));
    const int chunks = receives || sends ? route_.chunks : 1;
    const int early = early_chunks(chunks);
    const int axis = course_.visits[legs_[index].visit].chunk_axis;
    const bool fences = sends && !route_.direct.empty();
    if (receives) act(Action::Type::finish, index - 1, 0, chunks);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const int late = chunks + chunk - early;
      if (receives && chunk >= early) act(Action::Type::finish, index - 1, late, late + 1);
      add_stage(program_, chunk_of(legs_[index].stage, sources, targets, axis, chunks, chunk),
                index);
      if (sends && chunks > 1) act(Action::Type::start, index, chunk, chunk + 1);
    }
    // The fence comes first because messages may land where peers read during this leg.
    if (fences) program_.actions.push_back({Action::Type::fence, 0, index});
    if (sends) act(Action::Type::start, index, chunks > 1 ? chunks : 0, 2 * chunks - early);
  }

  /// No leg may write the array while another has yet to read it.
  bool is_in_place_safe() const {
    int last_read = -1;
    int first_write = count_;
    for (const Action& action : program_.actions) {
      const auto note = [&](const Piece& piece, int leg) {
        if (piece.space == Space::input) last_read = std::max(last_read, leg);
        if (piece.space == Space::output) first_write = std::min(first_write, leg);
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
    return course_.visits.size() == 1 && !legs_[0].stage.steps.empty() &&
           !overlaps_itself(course_.source) &&
           overwrites_only_itself(legs_[0].stage, source_, target_);
  }

  Course course_;
  const std::vector<Leg>& legs_;
  const Route& route_;
  bool in_place_;
  std::vector<Storage> results_;
  int count_;
  Piece source_;
  Piece target_;
  Program program_;
  /// For each leg that a link follows.
  std::vector<Transfer> transfers_;
};

}  // namespace

Program program_of(std::string name, Course course, bool in_place, const Route& route) {
  return Assembler(std::move(course), in_place, route).assemble(std::move(name));
}

}  // namespace weft::detail
