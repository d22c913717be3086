#pragma once

#include <functional>
#include <string>

#include "comm/channel.hpp"
#include "files/file.hpp"
#include "weft/files.hpp"

namespace weft::detail {

/// Collective. Refuses now a path that could not take `bytes` later.
void check_output(Channel& channel, const std::string& path, Index bytes,
                  const FileOptions& options);

/// Collective. Rank 0 makes a hidden file beside `path`, with a copy of what that holds if it
/// `extends` it, and `begin` gives the offset of the values. Every rank then writes its part. The
/// file takes the name once all have succeeded; after an error the folder is as it was.
void write_whole(Channel& channel, const std::string& path, bool extends,
                 const FileOptions& options,
                 const std::function<Index(const File&, const std::string& hidden)>& begin,
                 const std::function<void(const File&, Index offset)>& write_part);

}  // namespace weft::detail
