#pragma once

#include <sys/stat.h>

#include <string>

#include "weft/indices.hpp"

namespace weft::command {

/// An open file. Every failure is a refusal that names it.
class File {
 public:
  /// `flags` are those of open(2). `name` is for messages, and is by default the path.
  File(const std::string& path, int flags, const std::string& name = "");
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  struct stat status() const;

  void read(void* data, Index bytes, Index offset) const;
  void write(const void* data, Index bytes, Index offset) const;
  /// Network file systems report a failed write only here. `durable` waits for the disk.
  void close(bool durable);

 private:
  std::string name_;
  int descriptor_;
};

}  // namespace weft::command
