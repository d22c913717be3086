#pragma once

#include <mpi.h>

#include <cstddef>

#include "weft/outbox.hpp"

namespace weft::detail {

/// How the elements of an outbox look as bytes in a message: as they are, or packed by MPI.
class WireFormat {
 public:
  /// `comm` returns the errors of packing.
  WireFormat(const Outbox& outbox, MPI_Comm comm);

  bool packed() const { return datatype_ != MPI_DATATYPE_NULL; }
  std::size_t memory_bytes() const { return memory_bytes_; }
  std::size_t wire_bytes() const { return wire_bytes_; }

  void encode(const void* elements, std::size_t count, char* wire) const;
  void decode(const char* wire, std::size_t count, void* elements) const;

 private:
  /// Calls `convert(first, count, bytes)` for runs of elements whose size fits an `int`.
  template <class Convert>
  void for_each_run(std::size_t count, Convert convert) const;

  MPI_Datatype datatype_ = MPI_DATATYPE_NULL;
  MPI_Comm comm_;
  std::size_t memory_bytes_;
  std::size_t wire_bytes_;
};

}  // namespace weft::detail
