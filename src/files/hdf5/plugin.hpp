#pragma once

#include <string>

#include "weft/indices.hpp"
#include "weft/layout.hpp"

// What libweft_hdf5 offers to libweft, which loads it when an HDF5 file is first named. Both are
// built together. A failure is a `std::runtime_error` that reads on from the file's name.

namespace weft::detail {

struct Hdf5Dataset {
  Indices shape;
  /// As NumPy spells it.
  std::string dtype;
};

struct Hdf5Plugin {
  Hdf5Dataset (*inspect)(const std::string& path, const std::string& dataset);
  /// Into a row-major array of the type that `inspect` tells.
  void (*read)(const std::string& path, const std::string& dataset, const Box& box, void* data);
  /// Makes room for a contiguous dataset, in place of any of that name, and gives its offset in
  /// the file. An empty file becomes an HDF5 file.
  Index (*reserve)(const std::string& path, const std::string& dataset, const Indices& shape,
                   char family, int bytes);
};

}  // namespace weft::detail
