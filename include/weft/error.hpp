#pragma once

#include <stdexcept>
#include <string>

#include "weft/export.hpp"

namespace weft::inline WEFT_ABI {

enum class ErrorCode {
  invalid_argument = 1,
  /// A device, engine or transport that was asked for cannot be used here.
  unavailable,
  out_of_memory,
  mpi,
  device,
  /// A user's operation threw or did not compile.
  callback,
  io,
  internal,
  /// `Tuning::interrupted` said so, or a callback threw an `Error` with this code.
  interrupted,
};

/// What Weft throws. A collective call throws the same code and message on every rank.
class WEFT_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace weft::inline WEFT_ABI
