#include "plan/tuning/wisdom.hpp"

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <system_error>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "plan/tuning/wisdom_file.hpp"

namespace weft::detail {
namespace {

/// Short enough that all ranks can add theirs.
Index summable_hash(const std::string& text) { return static_cast<Index>(stable_hash(text) >> 28); }

/// The file system's errors have a text for programmers, and a code that says it plainly.
std::string cause_of(const std::exception& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr ? system->code().message() : error.what();
}

std::string entry_text(const SavedChoices& saved) {
  return concat(saved.engine, " ", saved.transport, " ", saved.network, " ", saved.pipeline_depth,
                " ", saved.kernel_variant, " ", to_string(saved.grid, " "));
}

SavedChoices entry_of(const std::string& text) {
  std::istringstream words(text);
  std::string engine;
  std::string transport;
  std::string network;
  SavedChoices saved;
  words >> engine >> transport >> network >> saved.pipeline_depth >> saved.kernel_variant;
  for (Index parts = 0; words >> parts;) saved.grid.push_back(parts);
  saved.engine = parse<Engine>(engine);
  saved.transport = parse<Transport>(transport);
  saved.network = parse<Transport>(network);
  return saved;
}

}  // namespace

Wisdom::Wisdom(const Resources& resources, const Settings& settings, const Scheduler& scheduler,
               const Arena* arena, std::vector<std::string>& notes)
    : resources_(resources),
      settings_(settings),
      scheduler_(scheduler),
      arena_(arena),
      notes_(notes),
      usable_(!settings.tuning.wisdom.empty()) {
  if (!usable_) return;
  Channel& channel = *resources.channel;
  // One number stands for what differs between ranks: their arrays, threads and hardware.
  Index ranks = 0;
  channel.collectively([&] {
    const Platform alone{.rank = channel.rank(),
                         .ranks = channel.size(),
                         .device = resources.device.device,
                         .accepts = [](auto...) { return false; }};
    const Program first = scheduler.build(alone).front();
    ranks = summable_hash(concat(channel.rank(), " ", first.source.layout, first.target.layout, " ",
                                 resources.threads, " ", channel.node_ranks().size(), " ",
                                 hardware_name(resources.device)));
  });
  channel.sum({&ranks, 1});
  key_ =
      concat(scheduler.describe(), "; ", describe(settings), "; ranks: ", channel.size(),
             "; device: ", resources.device.device, "; hardware: ", hardware_name(resources.device),
             "; workspace: ", arena != nullptr ? name_of(arena->sharing()) : "own",
             "; layouts, threads and nodes: ", ranks);
}

template <class Work>
std::string Wisdom::on_first_rank(Work&& work) {
  std::string answer;
  if (resources_.channel->rank() == 0) {
    try {
      answer = "=" + work();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      answer = concat("saved tuning in '", settings_.tuning.wisdom,
                      "' is left alone: ", cause_of(error));
      std::fputs(concat("weft: warning: ", answer, "\n").c_str(), stderr);
    }
  }
  resources_.channel->broadcast(answer, 0);
  if (answer.front() == '=') return answer.substr(1);
  notes_.push_back(answer);
  usable_ = false;
  return "";
}

std::optional<Choices> Wisdom::recall(const Choices& guess) {
  if (!usable_) return std::nullopt;
  const std::string text = on_first_rank([&] {
    const auto saved = read_saved_choices(settings_.tuning.wisdom, key_);
    return saved && saved->effort >= settings_.tuning.effort ? entry_text(*saved) : "";
  });
  if (text.empty()) return std::nullopt;
  const SavedChoices saved = entry_of(text);
  const Device device = resources_.device.device;
  Choices choices{.grid = saved.grid, .kernel_variant = saved.kernel_variant};
  for (const EngineEntry* engine : allowed_engines(settings_, device)) {
    if (engine->name == saved.engine) choices.engine = engine;
  }
  for (const auto* entry :
       allowed_transports(settings_, device, arena_, resources_.channel->size())) {
    // The saved network only decides between entries of one name.
    if (entry->name != saved.transport) continue;
    if (choices.transport != nullptr && entry->network != saved.network) continue;
    choices = with_transport(choices, *entry, settings_);
    if (entry->pipelined) choices.pipeline_depth = saved.pipeline_depth;
  }
  const std::vector<Indices> grids = scheduler_.grids();
  try {
    if (choices.engine == nullptr || choices.transport == nullptr ||
        (saved.grid != guess.grid && std::count(grids.begin(), grids.end(), saved.grid) == 0)) {
      fail(ErrorCode::unavailable, "its choices are not open to this plan");
    }
    require(*resources_.channel, *choices.engine);
    return choices;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
    notes_.push_back(concat("saved tuning is not used: ", error.what()));
    return std::nullopt;
  }
}

void Wisdom::remember(const Choices& choices, Effort effort) {
  if (!usable_) return;
  on_first_rank([&] {
    save_choices(settings_.tuning.wisdom, key_,
                 {effort, choices.grid, choices.engine->name, choices.kernel_variant,
                  choices.transport->name, choices.transport->network, choices.pipeline_depth});
    return std::string();
  });
}

}  // namespace weft::detail
