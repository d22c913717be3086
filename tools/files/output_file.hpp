#pragma once

#include <functional>
#include <string>

#include "files/file.hpp"
#include "process/world.hpp"

namespace weft::command {

/// Collective. Refuses now a path that could not take `bytes` later.
void check_output(const World& world, const std::string& path, Index bytes);

/// Collective. Every rank writes its part of a hidden file beside `path`, which takes that name
/// once all have succeeded. After an error or a signal the folder is as it was. `durable` puts
/// the data on the disk first.
void write_whole(const World& world, const std::string& path, bool durable,
                 const std::function<void(const File&)>& write_part);

}  // namespace weft::command
