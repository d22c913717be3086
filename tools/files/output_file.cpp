#include "files/output_file.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>

#include "refusal.hpp"

namespace weft::command {
namespace {

namespace fs = std::filesystem;

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
std::atomic<const char*> unfinished_path = nullptr;

void remove_unfinished(int signal) {
  if (const char* path = unfinished_path) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Removes a file when its scope ends, or the process does by a signal.
class Unfinished {
 public:
  explicit Unfinished(std::string path) : path_(std::move(path)) {
    unfinished_path = path_.c_str();
    for (const int signal : ending_signals) {
      // A signal that is ignored, as under nohup, stays so.
      if (std::signal(signal, remove_unfinished) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }
  Unfinished(const Unfinished&) = delete;
  Unfinished& operator=(const Unfinished&) = delete;
  ~Unfinished() {
    unlink(path_.c_str());
    unfinished_path = nullptr;
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Where a write to `path` lands. A symbolic link stays, and its target is replaced.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int links = 0; links < most_links && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

std::string hidden_sibling(const fs::path& target) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return target.parent_path() / concat(".weft-", getpid(), "-", now, ".tmp");
}

/// The status of the file that `path` would replace, if there is one.
std::optional<struct stat> replaced_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.empty()) refuse_io("write", path);
    return std::nullopt;
  }
  if (S_ISDIR(status.st_mode)) refuse("cannot write '", path, "': it is a directory");
  if (!S_ISREG(status.st_mode)) refuse("cannot write '", path, "': it is not a regular file");
  if (access(path.c_str(), W_OK) != 0) refuse_io("write", path);
  return status;
}

}  // namespace

void check_output(const World& world, const std::string& path, Index bytes) {
  world.together([&] {
    if (world.rank() != 0) return;
    replaced_file(path);
    const Unfinished trial(hidden_sibling(follow_links(path)));
    const File file(trial.path(), O_WRONLY | O_CREAT | O_EXCL, path);
    struct statvfs disk {};
    // Some virtual file systems report no size at all.
    if (fstatvfs(file.descriptor(), &disk) != 0 || disk.f_blocks == 0) return;
    const auto room = static_cast<double>(disk.f_bfree) * static_cast<double>(disk.f_frsize);
    if (static_cast<double>(bytes) <= room) return;
    refuse("cannot write '", path, "': no space for ", readable_bytes(bytes), " on a disk with ",
           readable_bytes(room), " free");
  });
}

void write_whole(const World& world, const std::string& path, bool durable,
                 const std::function<void(const File&)>& write_part) {
  const fs::path target = follow_links(path);
  // Every rank guards the file, as a launcher may kill some ranks before they see the signal.
  const Unfinished hidden(world.broadcast(hidden_sibling(target)));
  world.together([&] {
    if (world.rank() != 0) return;
    const File file(hidden.path(), O_WRONLY | O_CREAT | O_EXCL, path);
    // Some file systems have no permissions, and that is no reason to fail.
    if (const auto old = replaced_file(path)) fchmod(file.descriptor(), old->st_mode & 0777);
  });
  world.together([&] {
    File file(hidden.path(), O_WRONLY, path);
    write_part(file);
    file.close(durable);
  });
  world.together([&] {
    if (world.rank() == 0 && std::rename(hidden.path().c_str(), target.c_str()) != 0) {
      refuse_io("write", path);
    }
  });
}

}  // namespace weft::command
