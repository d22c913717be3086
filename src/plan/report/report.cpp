#include "weft/report.hpp"

#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using detail::concat;
using Json = nlohmann::ordered_json;

std::string decimal_text(double value, int digits) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f", digits, value);
  return text.data();
}

std::string size_text(std::size_t bytes) {
  if (bytes < 1024) return concat(bytes, " B");
  auto value = static_cast<double>(bytes);
  const char* prefix = "KMGTPE";
  for (value /= 1024; value >= 1024; value /= 1024) ++prefix;
  return decimal_text(value, 1) + " " + *prefix + "iB";
}

std::string counted(Index count, const char* noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string program_text(const ProgramReport& program) {
  std::string text =
      concat(program.name, ": ", counted(program.sweeps, "sweep"), ", ",
             counted(program.exchanges, "exchange"), ", ", size_text(program.bytes_to_peers),
             " to ", counted(program.peers, "peer"), "\n");
  for (const StepReport& step : program.steps) {
    text += "  " + step.description;
    if (step.sweeps > 1) text += concat(" (", step.sweeps, " sweeps)");
    if (step.messages > 0) {
      text += concat(" (", counted(step.messages, "message"), ", ", size_text(step.bytes), ")");
    }
    if (step.milliseconds > 0) text += concat(" [", decimal_text(step.milliseconds, 3), " ms]");
    text += "\n";
  }
  return text;
}

Json list_json(const Indices& values) { return std::vector<Index>(values.begin(), values.end()); }

Json layout_json(const Layout& layout) {
  return {{"lower", list_json(layout.box.lower)},
          {"upper", list_json(layout.box.upper)},
          {"strides", list_json(layout.strides)},
          {"batch", layout.batch},
          {"batch_stride", layout.batch_stride},
          {"first_batch", layout.first_batch},
          {"elements", layout.size()}};
}

Json program_json(const ProgramReport& program) {
  Json steps = Json::array();
  for (const StepReport& step : program.steps) {
    steps.push_back({{"description", step.description},
                     {"bytes", step.bytes},
                     {"sweeps", step.sweeps},
                     {"messages", step.messages},
                     {"milliseconds", step.milliseconds}});
  }
  return {{"name", program.name},
          {"sweeps", program.sweeps},
          {"exchanges", program.exchanges},
          {"peers", program.peers},
          {"bytes_to_peers", program.bytes_to_peers},
          {"steps", steps}};
}

}  // namespace

std::string Report::text() const {
  std::string text = concat("problem:   ", problem, "\nrank:      ", rank, " of ", ranks);
  if (!grid.empty()) text += concat(", grid ", grid);
  text += concat("\ninput:     ", input, "\noutput:    ", output, "\ndevice:    ", device);
  if (device == Device::cpu) text += ", " + counted(threads, "thread");
  text += concat("\nengine:    ", engine);
  if (kernel_variant != 0) text += concat(", kernel variant ", kernel_variant);
  text += concat("\ntransport: ", transport);
  if (network_transport != transport) text += concat(", and ", network_transport, " between nodes");
  if (pipeline_depth > 1) text += concat(", depth ", pipeline_depth);
  text += concat("\nmemory:    ", size_text(workspace_bytes), " of workspace and ",
                 size_text(scratch_bytes), " of scratch; the largest stage is ",
                 size_text(largest_stage_bytes), "\n");
  for (const ProgramReport& program : programs) text += program_text(program);
  for (const std::string& note : notes) text += concat("note: ", note, "\n");
  return text;
}

std::string Report::json() const {
  Json listed = Json::array();
  for (const ProgramReport& program : programs) listed.push_back(program_json(program));
  const Json whole = {{"problem", problem},
                      {"rank", rank},
                      {"ranks", ranks},
                      {"grid", list_json(grid)},
                      {"input", layout_json(input)},
                      {"output", layout_json(output)},
                      {"device", name_of(device)},
                      {"threads", threads},
                      {"engine", name_of(engine)},
                      {"transport", name_of(transport)},
                      {"network_transport", name_of(network_transport)},
                      {"pipeline_depth", pipeline_depth},
                      {"kernel_variant", kernel_variant},
                      {"workspace_bytes", workspace_bytes},
                      {"scratch_bytes", scratch_bytes},
                      {"largest_stage_bytes", largest_stage_bytes},
                      {"programs", listed},
                      {"notes", notes}};
  return whole.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace weft::inline WEFT_ABI
