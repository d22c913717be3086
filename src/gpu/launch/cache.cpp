#include "gpu/launch/cache.hpp"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "base/environment.hpp"
#include "base/hash.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_entry = 64 << 20;

std::string checksum(std::string_view text) { return std::to_string(stable_hash(text)); }

std::optional<fs::path> entry_path(const std::string& key) {
  const std::string name = checksum(key) + ".kernel";
  if (const auto folder = environment_text("WEFT_CACHE_DIR")) return fs::path(*folder) / name;
  if (const auto all = environment_text("XDG_CACHE_HOME")) return fs::path(*all) / "weft" / name;
  if (const auto home = environment_text("HOME")) return fs::path(*home) / ".cache/weft" / name;
  return std::nullopt;
}

}  // namespace

std::optional<std::string> read_cached(const std::string& key) {
  const auto path = entry_path(key);
  if (!path) return std::nullopt;
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(*path, error);
  if (error || bytes > largest_entry) return std::nullopt;
  std::string entry(bytes, '\0');
  std::ifstream(*path, std::ios::binary).read(entry.data(), static_cast<std::streamsize>(bytes));
  const std::size_t end = entry.find('\n', key.size());
  if (!entry.starts_with(key) || end == std::string::npos) return std::nullopt;
  std::string binary = entry.substr(end + 1);
  if (entry.substr(key.size(), end - key.size()) != checksum(binary)) return std::nullopt;
  return binary;
}

bool write_cached(const std::string& key, const std::string& binary) {
  const auto path = entry_path(key);
  if (!path) return false;
  std::error_code error;
  fs::create_directories(path->parent_path(), error);
  std::string draft = path->string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return false;
  const std::string entry = concat(key, checksum(binary), "\n", binary);
  bool written = write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  written = close(descriptor) == 0 && written;
  if (written) fs::rename(draft, *path, error);
  if (written && !error) return true;
  fs::remove(draft, error);
  return false;
}

}  // namespace weft::detail
