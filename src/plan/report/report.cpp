#include "weft/report.hpp"

#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "comm/calls.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using detail::concat;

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

// The JSON library allocates to destroy an array or an object, and would end the process if that
// failed. So it writes only the strings and numbers.
template <class Value>
std::string scalar_json(const Value& value) {
  return nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Range, class Write>
std::string list_json(const Range& values, Write write) {
  std::string text;
  for (const auto& value : values) text += concat(text.empty() ? "" : ",", write(value));
  return "[" + text + "]";
}

std::string list_json(const Indices& values) { return list_json(values, scalar_json<Index>); }

class JsonObject {
 public:
  JsonObject& nest(const char* key, const std::string& json) {
    members_ += concat(members_.empty() ? "\"" : ",\"", key, "\":", json);
    return *this;
  }
  template <class Value>
  JsonObject& add(const char* key, const Value& value) {
    return nest(key, scalar_json(value));
  }
  std::string text() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

std::string layout_json(const Layout& layout) {
  return JsonObject()
      .nest("lower", list_json(layout.box.lower))
      .nest("upper", list_json(layout.box.upper))
      .nest("strides", list_json(layout.strides))
      .add("batch", layout.batch)
      .add("batch_stride", layout.batch_stride)
      .add("first_batch", layout.first_batch)
      .add("elements", layout.size())
      .text();
}

std::string step_json(const StepReport& step) {
  return JsonObject()
      .add("description", step.description)
      .add("bytes", step.bytes)
      .add("sweeps", step.sweeps)
      .add("messages", step.messages)
      .add("milliseconds", step.milliseconds)
      .text();
}

std::string program_json(const ProgramReport& program) {
  return JsonObject()
      .add("name", program.name)
      .add("sweeps", program.sweeps)
      .add("exchanges", program.exchanges)
      .add("peers", program.peers)
      .add("bytes_to_peers", program.bytes_to_peers)
      .nest("steps", list_json(program.steps, step_json))
      .text();
}

}  // namespace

std::string Report::text() const try {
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
} catch (const std::bad_alloc&) {
  throw detail::no_memory();
}

std::string Report::json() const try {
  return JsonObject()
      .add("problem", problem)
      .add("rank", rank)
      .add("ranks", ranks)
      .nest("grid", list_json(grid))
      .nest("input", layout_json(input))
      .nest("output", layout_json(output))
      .add("device", name_of(device))
      .add("threads", threads)
      .add("engine", name_of(engine))
      .add("transport", name_of(transport))
      .add("network_transport", name_of(network_transport))
      .add("pipeline_depth", pipeline_depth)
      .add("kernel_variant", kernel_variant)
      .add("workspace_bytes", workspace_bytes)
      .add("scratch_bytes", scratch_bytes)
      .add("largest_stage_bytes", largest_stage_bytes)
      .nest("programs", list_json(programs, program_json))
      .nest("notes", list_json(notes, scalar_json<std::string>))
      .text();
} catch (const std::bad_alloc&) {
  throw detail::no_memory();
}

}  // namespace weft::inline WEFT_ABI
