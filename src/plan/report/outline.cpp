#include "plan/report/outline.hpp"

#include <algorithm>
#include <map>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

Index bytes_in(const Box& box, Element element) {
  return box.count() * static_cast<Index>(element.bytes);
}

std::string stage_text(const Program& program, int index) {
  if (const auto found = program.conversions.find(index); found != program.conversions.end()) {
    const auto [bytes, widens] = found->second;
    return concat(widens ? "widen from " : "narrow to ", 8 * bytes, " bits");
  }
  const Stage& stage = program.stages[index];
  if (stage.steps.empty()) return stage.add ? "add" : "copy";
  std::string text;
  for (const Step& step : stage.steps) {
    if (!text.empty()) text += ", ";
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      text += concat(transform->direction == Direction::forward ? "" : "inverse ", transform->kind,
                     " ", transform->length, " on axis ", transform->axis - 1);
    } else {
      text += "operations";
    }
  }
  return text;
}

Index message_bytes(const Message& message, Element element) {
  Index bytes = message.bytes;
  for (const Piece& piece : message.pieces) bytes += bytes_in(piece.box, element);
  return bytes;
}

}  // namespace

std::size_t workspace_bytes(const std::vector<Program>& programs) {
  Index most = 0;
  for (const Program& program : programs) most = std::max(most, program.workspace_bytes);
  return static_cast<std::size_t>(most);
}

ProgramReport outline(const Program& program, std::span<const std::unique_ptr<Runner>> runners,
                      std::span<const std::unique_ptr<Messenger>> messengers,
                      std::span<const double> milliseconds) {
  ProgramReport report{.name = program.name,
                       .exchanges = program.redistributions,
                       .peers = program.peers,
                       .bytes_to_peers = program.bytes_to_peers};
  // The chunks of a pipelined stage or exchange are reported together.
  std::map<std::pair<bool, int>, std::size_t> rows;
  for (std::size_t index = 0; index < program.actions.size(); ++index) {
    const Action& action = program.actions[index];
    const bool runs = action.type == Action::Type::run;
    const auto [row, fresh] = rows.try_emplace({runs, action.group}, report.steps.size());
    StepReport& step = fresh ? report.steps.emplace_back() : report.steps[row->second];
    if (!milliseconds.empty()) step.milliseconds += milliseconds[index];
    if (runs) {
      const Stage& stage = program.stages[action.index];
      step.bytes += bytes_read(stage) + bytes_written(stage);
      if (!fresh) continue;
      const Runner* runner = runners.empty() ? nullptr : runners[action.index].get();
      step.description =
          stage_text(program, action.index) + (runner ? ": " + runner->describe() : "");
      step.sweeps = runner ? runner->sweeps() : 1;
      report.sweeps += step.sweeps;
      continue;
    }
    if (fresh) step.description = "exchange";
    if (action.type == Action::Type::fence && !step.description.ends_with("node")) {
      step.description += ", in place within the node";
    }
    if (action.type != Action::Type::start) continue;
    const Exchange& exchange = program.exchanges[action.index];
    if (step.messages == 0 && !exchange.sends.empty()) {
      step.description += ", by " + (messengers.empty() ? std::string("messages")
                                                        : messengers[action.index]->describe());
    }
    step.messages += static_cast<int>(exchange.sends.size());
    for (const Message& message : exchange.sends) {
      step.bytes += message_bytes(message, exchange.element);
    }
  }
  return report;
}

Report summary(const std::vector<Program>& programs, const Choices& choices, bool single_node) {
  const TransportEntry& transport = *choices.transport;
  Report report{
      .grid = choices.grid,
      .input = programs.front().source.layout,
      .output = programs.front().target.layout,
      .device = choices.engine->device,
      .engine = choices.engine->name,
      .transport = transport.name,
      .network_transport = single_node || !transport.direct ? transport.name : transport.network,
      .pipeline_depth = choices.pipeline_depth,
      .kernel_variant = choices.kernel_variant,
      .workspace_bytes = workspace_bytes(programs)};
  for (const Program& program : programs) {
    std::map<int, std::pair<Index, Index>> groups;
    for (const Action& action : program.actions) {
      if (action.type != Action::Type::run) continue;
      auto& [read, written] = groups[action.group];
      read += bytes_read(program.stages[action.index]);
      written += bytes_written(program.stages[action.index]);
      report.largest_stage_bytes =
          std::max<std::size_t>(report.largest_stage_bytes, std::max(read, written));
    }
  }
  return report;
}

}  // namespace weft::detail
