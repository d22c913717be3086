#include "files/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "refusal.hpp"

namespace weft::command {

File::File(const std::string& path, int flags, const std::string& name)
    : name_(name.empty() ? path : name),
      // Without O_NONBLOCK, opening a named pipe would wait for its other end.
      descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (descriptor_ < 0) refuse_io((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", name_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

struct stat File::status() const {
  struct stat result {};
  if (fstat(descriptor_, &result) != 0) refuse_io("examine", name_);
  return result;
}

void File::read(void* data, Index bytes, Index offset) const {
  for (Index done = 0; done < bytes;) {
    const Index got =
        pread(descriptor_, static_cast<char*>(data) + done, bytes - done, offset + done);
    if (got == 0) refuse("'", name_, "' was truncated while it was read");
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

}  // namespace weft::command
