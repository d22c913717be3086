#pragma once

#include "arguments.hpp"
#include "process/world.hpp"

namespace weft::command {

// Each is collective, and throws the same refusal on every rank.
void run_transform(const World& world, const Arguments& arguments);
void run_filter(const World& world, const Arguments& arguments);
void run_spectrum(const World& world, const Arguments& arguments);
void run_bench(const World& world, const Arguments& arguments);
void run_plan(const World& world, const Arguments& arguments);
void run_devices(const World& world, const Arguments& arguments);

}  // namespace weft::command
