#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace weft::test {

/// A new folder of this process, for a scope.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
};

inline long entries_in(const std::string& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

/// Empty if there is no such file.
inline std::string text_of_file(const std::string& path) {
  return (std::stringstream() << std::ifstream(path).rdbuf()).str();
}

}  // namespace weft::test
