#include "gpu/launch/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <thread>
#include <tuple>
#include <vector>

#include "base/environment.hpp"
#include "base/hash.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_entry = 64 << 20;
constexpr int usual_mebibytes = 256;

std::string checksum(std::string_view text) { return std::to_string(stable_hash(text)); }

std::optional<fs::path> entry_path(const std::string& key) {
  const std::string name = checksum(key) + ".kernel";
  if (const auto folder = environment_text("WEFT_CACHE_DIR")) return fs::path(*folder) / name;
  if (const auto all = environment_text("XDG_CACHE_HOME")) return fs::path(*all) / "weft" / name;
  if (const auto home = environment_text("HOME")) return fs::path(*home) / ".cache/weft" / name;
  return std::nullopt;
}

/// Leaves a quarter of the room free, and touches no file that is not an entry.
void prune(const fs::path& folder, std::uintmax_t room) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error)) {
    const fs::path& path = file->path();
    const bool numbered = path.stem().string().find_first_not_of("0123456789") == std::string::npos;
    if (!numbered || path.extension() != ".kernel") continue;
    const std::uintmax_t bytes = file->file_size(error);
    if (error) continue;
    entries.emplace_back(file->last_write_time(error), bytes, path);
    total += bytes;
  }
  if (total <= room) return;
  std::ranges::sort(entries);
  for (const auto& [time, bytes, path] : entries) {
    if (total <= room - room / 4) break;
    fs::remove(path, error);
    total -= bytes;
  }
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
  fs::last_write_time(*path, fs::file_time_type::clock::now(), error);
  return binary;
}

bool write_cached(const std::string& key, const std::string& binary) {
  const auto path = entry_path(key);
  const std::uintmax_t mebibytes =
      environment_integer("WEFT_CACHE_MIB", 0).value_or(usual_mebibytes);
  if (!path || mebibytes == 0) return false;
  std::error_code error;
  fs::create_directories(path->parent_path(), error);
  std::string draft = path->string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return false;
  const std::string entry = concat(key, checksum(binary), "\n", binary);
  bool written = write(descriptor, entry.data(), entry.size()) == std::ssize(entry);
  written = close(descriptor) == 0 && written;
  if (written) fs::rename(draft, *path, error);
  if (!written || error) {
    fs::remove(draft, error);
    return false;
  }
  // Listing a large folder is slow, so that happens about once for each 32nd of the room.
  const std::uintmax_t room = mebibytes << 20;
  if (stable_hash(entry) % (room / 32) < entry.size()) prune(path->parent_path(), room);
  return true;
}

CacheLock::CacheLock(const std::string& key) {
  const auto path = entry_path(key);
  if (!path) return;
  std::error_code error;
  fs::create_directories(path->parent_path(), error);
  path_ = path->string() + ".lock";
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(5ms);
  }
}

CacheLock::~CacheLock() {
  if (descriptor_ < 0) return;
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace weft::detail
