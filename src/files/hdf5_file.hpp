#pragma once

#include "files/location.hpp"
#include "files/npy_header.hpp"

// HDF5 files, through the plugin. Every rank reads its own part with that library. To write, one
// rank has it lay out a contiguous dataset, whose values all ranks then write as those of a raw
// file.

namespace weft::detail {

/// Refuses, as unavailable, a build without the plugin.
void require_hdf5();

/// The shape and type of the dataset.
NpyHeader inspect_hdf5(const Location& location);

/// Into a row-major array of that type.
void read_hdf5(const Location& location, const Box& box, void* data);

/// Gives the offset of the values in `copy`, which is empty or has what the location's file holds.
Index reserve_hdf5(const Location& location, const std::string& copy, const NpyHeader& header);

}  // namespace weft::detail
