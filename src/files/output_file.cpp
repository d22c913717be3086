#include "files/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <optional>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

/// Where a write to `path` lands. A symbolic link stays, and its target is replaced.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int links = 0; links < most_links && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

/// A name beside `target`, whose file is removed when this goes.
class HiddenFile {
 public:
  /// Collective. Every rank is told it, as a launcher may kill some before they see a signal.
  HiddenFile(Channel& channel, const fs::path& target, const FileOptions& options) {
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    path_ = target.parent_path() / concat(".weft-", getpid(), "-", now, ".tmp");
    channel.broadcast(path_, 0);
    if (options.unfinished) options.unfinished(path_);
  }
  HiddenFile(const HiddenFile&) = delete;
  HiddenFile& operator=(const HiddenFile&) = delete;
  ~HiddenFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// The status of the file that `path` would replace, if there is one.
std::optional<struct stat> replaced_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT || path.empty()) refuse_io("write", path);
    return std::nullopt;
  }
  if (S_ISDIR(status.st_mode)) fail(ErrorCode::io, "cannot write '", path, "': it is a directory");
  if (!S_ISREG(status.st_mode))
    fail(ErrorCode::io, "cannot write '", path, "': it is not a regular file");
  if (access(path.c_str(), W_OK) != 0) refuse_io("write", path);
  return status;
}

template <class Work>
void on_first_rank(Channel& channel, const Work& work) {
  channel.agree_on_finding(channel.rank() == 0 ? exception_of(work) : nullptr);
}

}  // namespace

void check_output(Channel& channel, const std::string& path, Index bytes,
                  const FileOptions& options) {
  const HiddenFile trial(channel, follow_links(path), options);
  on_first_rank(channel, [&] {
    replaced_file(path);
    const File file(trial.path(), O_WRONLY | O_CREAT | O_EXCL, path);
    struct statvfs disk {};
    // Some virtual file systems report no size at all.
    if (fstatvfs(file.descriptor(), &disk) != 0 || disk.f_blocks == 0) return;
    const auto room = static_cast<Index>(disk.f_bfree * disk.f_frsize);
    if (room < 0 || bytes <= room) return;
    fail(ErrorCode::io, "cannot write '", path, "': no space for ", bytes, " bytes on a disk with ",
         room, " free");
  });
}

void write_whole(Channel& channel, const std::string& path, bool extends,
                 const FileOptions& options,
                 const std::function<Index(const File&, const std::string& hidden)>& begin,
                 const std::function<void(const File&, Index offset)>& write_part) {
  const fs::path target = follow_links(path);
  const HiddenFile hidden(channel, target, options);
  Index offset = 0;
  bool durable = options.durable;
  on_first_rank(channel, [&] {
    File file(hidden.path(), O_WRONLY | O_CREAT | O_EXCL, path);
    const auto old = replaced_file(path);
    // Some file systems have no permissions, and that is no reason to fail.
    if (old) fchmod(file.descriptor(), old->st_mode & 0777);
    if (old && extends) {
      std::error_code error;
      fs::copy_file(target, hidden.path(), fs::copy_options::overwrite_existing, error);
      if (error) fail(ErrorCode::io, "cannot write '", path, "': ", error.message());
      // What the file held must survive a power cut.
      durable = true;
    }
    offset = begin(file, hidden.path());
    file.close(false);
  });
  channel.maximum({&offset, 1});
  channel.collectively([&] {
    File file(hidden.path(), O_WRONLY, path);
    write_part(file, offset);
    file.close(durable);
  });
  on_first_rank(channel, [&] {
    if (std::rename(hidden.path().c_str(), target.c_str()) != 0) refuse_io("write", path);
  });
}

}  // namespace weft::detail
