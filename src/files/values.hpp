#pragma once

#include <functional>

#include "files/file.hpp"
#include "files/npy_header.hpp"

namespace weft::detail {

/// Refuses a file that is not a whole .npy array of numbers.
NpyHeader read_header(const File& file);

using Progress = std::function<void(double)>;
using ReadBytes = std::function<void(void* data, Index bytes, Index offset)>;

/// Reads the box of `layout`, and nothing else, as elements of `type`.
void read_box(const ReadBytes& read, const NpyHeader& header, const Layout& layout,
              ElementType type, void* data, const Progress& progress);

/// Writes the box of `layout`, whose elements have the file's type.
void write_box(const File& file, const NpyHeader& header, const Layout& layout, const void* data,
               const Progress& progress);

}  // namespace weft::detail
