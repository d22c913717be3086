#pragma once

#include <optional>
#include <string>

#include "weft/files.hpp"
#include "weft/options.hpp"

namespace weft::command {

enum class Verb { print, transform, filter, spectrum, bench, plan, devices };
enum class Job { transform, convolve, redistribute, signal };

struct Arguments {
  Verb verb = Verb::print;
  /// The help or the version, for `Verb::print`.
  std::string text;

  std::string input;
  std::string output;
  /// How to read a raw input.
  FileOptions reading;
  /// Those to transform; empty for all.
  Indices axes;
  Formula formula;
  Shells shells;
  bool csv = false;
  std::string plot;
  bool inverse = false;
  /// Read once the number of axes is known.
  std::optional<std::string> kind;
  /// Empty if not given.
  Indices shape;
  std::optional<bool> single;
  bool batch_given = false;
  Job job = Job::transform;
  int runs = 9;
  bool json = false;
  int ranks = 0;
  int ranks_per_node = 0;
  int rank = 0;
  /// The options that go to the library as they are.
  Options options;
};

/// Refuses what is wrong whatever the files hold.
Arguments parse_arguments(int count, const char* const* words);

const char* name_of(Job job);

}  // namespace weft::command
