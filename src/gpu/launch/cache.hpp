#pragma once

#include <optional>
#include <string>

// Compiled kernels on disk, under `WEFT_CACHE_DIR` or else the user's cache folder. An entry holds
// its whole key and a checksum, and appears by a rename, so processes can share the folder. No
// function fails: a damaged entry is a miss, and a folder that cannot be written keeps nothing.

namespace weft::detail {

std::optional<std::string> read_cached(const std::string& key);
/// Whether the entry was written.
bool write_cached(const std::string& key, const std::string& binary);

}  // namespace weft::detail
