#pragma once

#include "files/file.hpp"
#include "files/npy_header.hpp"
#include "process/progress.hpp"

namespace weft::command {

/// Refuses a file that is not a whole .npy array of numbers.
NpyHeader read_header(const File& file);

/// How many of a box's values follow each other in the file.
Index run_length(const NpyHeader& header, const Box& box);

/// Reads the box of `layout`, and nothing else, as elements of `type`.
void read_box(const File& file, const NpyHeader& header, const Layout& layout, ElementType type,
              void* data, Progress& progress);

/// Writes the box of `layout`, whose elements have the file's type.
void write_box(const File& file, const NpyHeader& header, const Layout& layout, const void* data,
               Progress& progress);

}  // namespace weft::command
