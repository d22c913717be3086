#pragma once

#include <optional>
#include <string>

// Compiled kernels on disk, under `WEFT_CACHE_DIR` or else the user's cache folder. An entry holds
// its whole key and a checksum, and appears by a rename, so processes can share the folder. A
// damaged entry is a miss, and a folder that cannot be written keeps nothing.

namespace weft::detail {

std::optional<std::string> read_cached(const std::string& key);

/// Whether the entry was written. Once the folder has grown past `WEFT_CACHE_MIB`, the entries
/// that were used longest ago go.
bool write_cached(const std::string& key, const std::string& binary);

/// Held while an entry is made, so that other processes and threads wait and then find it. None
/// waits for more than half a minute, in case the holder has been stopped.
class CacheLock {
 public:
  explicit CacheLock(const std::string& key);
  CacheLock(const CacheLock&) = delete;
  CacheLock& operator=(const CacheLock&) = delete;
  ~CacheLock();

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace weft::detail
