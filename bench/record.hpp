#pragma once

#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// Appends one case as a line of JSON to the file in BENCH_RECORDS, where ./benchmark reads it.
/// Weft comes first among the times. Names need no escaping.
inline void record(const std::string& suite, const std::string& name,
                   const std::vector<std::pair<const char*, double>>& milliseconds, double error) {
  const char* path = std::getenv("BENCH_RECORDS");
  if (path == nullptr) return;
  std::ofstream file(path, std::ios::app);
  file << R"({"suite": ")" << suite << R"(", "case": ")" << name << R"(", "ms": )";
  const char* separator = "{";
  for (const auto& [contender, time] : milliseconds) {
    file << std::exchange(separator, ", ") << '"' << contender << "\": " << time;
  }
  file << R"(}, "error": {"Weft": )" << error << "}}\n";
}

}  // namespace bench
