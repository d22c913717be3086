#pragma once

#include <string>

namespace weft::detail {

enum class FileFormat { npy, raw, hdf5 };

struct Location {
  /// Takes "run.h5:/group/dataset" apart.
  Location(const std::string& text, bool raw);

  FileFormat format = FileFormat::npy;
  std::string path;
  /// Empty if an HDF5 file is named without one.
  std::string dataset;
};

/// Refuses a name that promises another format than the one that would be written.
void check_output_name(const Location& location);

}  // namespace weft::detail
