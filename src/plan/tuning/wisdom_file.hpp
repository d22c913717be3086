#pragma once

#include <optional>
#include <string>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

// The file of saved tuning; docs/tuning.md gives its format. Both functions throw, naming the
// cause, if the file is damaged or of another kind, and then leave it as it is.

namespace weft::detail {

struct SavedChoices {
  Effort effort = Effort::estimate;
  Indices grid;
  Engine engine = Engine::automatic;
  int kernel_variant = 0;
  Transport transport = Transport::automatic;
  Transport network = Transport::automatic;
  int pipeline_depth = 1;
};

/// Nothing if the file or the entry does not exist.
std::optional<SavedChoices> read_saved_choices(const std::string& path, const std::string& key);

/// Replaces the file in one step, keeping every other entry, also those of a job that writes to it
/// at the same time.
void save_choices(const std::string& path, const std::string& key, const SavedChoices& choices);

}  // namespace weft::detail
