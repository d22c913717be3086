#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace weft::detail {

enum class Backing {
  /// A file without a name, which peers open through /proc. No file system limits its size.
  memfd,
  /// POSIX shared memory, with its room reserved so that no first touch can fail.
  posix,
};

/// Memory that other processes of this machine can map for as long as this object lives. Their
/// mappings outlive it. Failures are `ErrorCode::unavailable`.
class Segment {
 public:
  Segment(Backing backing, std::size_t bytes);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment() { close(); }

  /// What `map_segment` needs, as text.
  const std::string& ticket() const { return ticket_; }
  std::shared_ptr<std::byte> map() const;

 private:
  void create(Backing backing);
  void close() noexcept;

  std::size_t bytes_;
  int file_ = -1;
  std::string posix_name_;
  std::string ticket_;
};

/// Maps another process's segment, after checking that it is the very file.
std::shared_ptr<std::byte> map_segment(const std::string& ticket);

/// Backs a mapped segment with huge pages, where the system allows them. It keeps the contents.
void fault_in_huge_pages(std::byte* mapping, std::size_t bytes);

}  // namespace weft::detail
