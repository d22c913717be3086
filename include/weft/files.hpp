#pragma once

#include <mpi.h>

#include <functional>
#include <string>

#include "weft/buffer.hpp"

namespace weft::inline WEFT_ABI {

struct FileOptions {
  /// Cells on both sides of each axis that a layout's box includes, and that are neither read nor
  /// written: one width for all axes, or one for each.
  Indices ghosts{};

  /// The file holds only the values, in row-major order. A name that ends in ".raw" says so too.
  bool raw = false;
  /// For reading one: by default it has the array's shape and type. The type is spelled as in
  /// NumPy, such as "int16" or ">f4". With bytes before the values, there may be some after them.
  Indices raw_shape{};
  std::string raw_type{};
  Index raw_offset = 0;

  /// A write waits until the data is on the disk.
  bool durable = false;
  /// Told the part of this rank's values that is done, from 0 to 1.
  std::function<void(double)> progress{};
  /// Told the hidden file that a write is about to make, for a signal handler to remove.
  std::function<void(const std::string&)> unfinished{};
};

struct FileInfo {
  Indices shape;
  /// As NumPy spells it, such as "<f8".
  std::string dtype;
  /// What NumPy would transform the values in: float32, float64, complex64 or complex128.
  ElementType type = ElementType::float64;
  std::size_t value_bytes = 0;
  /// The axes from slowest to fastest.
  Indices order;
};

// All are collective. A `location` is "run.h5:/group/dataset" for HDF5, a name that ends in ".raw",
// or else a .npy file. A batch of more than one entry is the file's first axis.

WEFT_API FileInfo inspect_file(MPI_Comm comm, const std::string& location,
                               const FileOptions& options = {});

/// Fills an array or a view, on the host or a GPU. The ranks' boxes may overlap, and together span
/// the file's shape. Any numbers can be read as real or complex ones.
WEFT_API void read_array(MPI_Comm comm, const std::string& location, const Buffer& destination,
                         const FileOptions& options = {});

/// The ranks' boxes tile the array. The file changes at once, and only if all went well.
WEFT_API void write_array(MPI_Comm comm, const std::string& location, const Buffer& source,
                          const FileOptions& options = {});

/// Refuses now a location that `write_array` could not put `bytes` in.
WEFT_API void check_writable(MPI_Comm comm, const std::string& location, Index bytes,
                             const FileOptions& options = {});

}  // namespace weft::inline WEFT_ABI
