#include "files/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/fail.hpp"

namespace weft::detail {

void refuse_io(const char* action, const std::string& path) {
  const char* reason = std::strerror(errno);
  fail(ErrorCode::io, "cannot ", action, " '", path, "': ", reason);
}

File::File(const std::string& path, int flags, const std::string& name)
    : name_(name.empty() ? path : name),
      // Without O_NONBLOCK, opening a named pipe would wait for its other end.
      descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (descriptor_ < 0) refuse_io((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", name_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Index File::regular_size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) refuse_io("examine", name_);
  if (S_ISDIR(status.st_mode)) fail(ErrorCode::io, "'", name_, "' is a directory");
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::io, "'", name_, "' is not a regular file");
  return status.st_size;
}

void File::reserve(Index bytes) const {
  const Index size = regular_size();
  if (ftruncate(descriptor_, size + bytes) != 0 || ftruncate(descriptor_, size) != 0 ||
      (fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, size, bytes) != 0 && errno != EOPNOTSUPP)) {
    refuse_io("write", name_);
  }
}

void File::read(void* data, Index bytes, Index offset) const {
  for (Index done = 0; done < bytes;) {
    const Index got =
        pread(descriptor_, static_cast<char*>(data) + done, bytes - done, offset + done);
    if (got == 0) fail(ErrorCode::io, "'", name_, "' was truncated while it was read");
    if (got < 0 && errno != EINTR) refuse_io("read", name_);
    if (got > 0) done += got;
  }
}

void File::write(const void* data, Index bytes, Index offset) const {
  for (Index done = 0; done < bytes;) {
    const Index put =
        pwrite(descriptor_, static_cast<const char*>(data) + done, bytes - done, offset + done);
    if (put < 0 && errno != EINTR) refuse_io("write", name_);
    if (put > 0) done += put;
  }
}

void File::close(bool durable) {
  if (durable && fdatasync(descriptor_) != 0) refuse_io("write", name_);
  if (::close(std::exchange(descriptor_, -1)) != 0) refuse_io("write", name_);
}

}  // namespace weft::detail
