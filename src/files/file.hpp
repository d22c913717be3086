#pragma once

#include <string>

#include "weft/indices.hpp"

namespace weft::detail {

/// Fails with the reason that `errno` holds.
[[noreturn]] void refuse_io(const char* action, const std::string& path);

/// An open file. Every failure names it.
class File {
 public:
  /// `flags` are those of open(2). `name` is for messages, and is by default the path.
  File(const std::string& path, int flags, const std::string& name = "");
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  /// Refuses what is not a regular file.
  Index regular_size() const;

  void read(void* data, Index bytes, Index offset) const;
  void write(const void* data, Index bytes, Index offset) const;
  /// Makes sure that this many more bytes will find room, and leaves the size as it is.
  void reserve(Index bytes) const;
  /// Network file systems report a failed write only here. `durable` waits for the disk.
  void close(bool durable);

 private:
  std::string name_;
  int descriptor_;
};

}  // namespace weft::detail
