#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weft/choices.hpp"
#include "weft/indices.hpp"

namespace weft::fftw {

enum class Family { complex, r2c, c2r, r2r };

/// What every planner of FFTW's is told.
struct Request {
  /// `float32` or `float64`.
  ElementType precision = ElementType::float64;
  Family family = Family::complex;
  unsigned flags = 0;
  /// Of a complex transform: the sign of the exponent.
  int sign = -1;

  Index real_bytes() const { return precision == ElementType::float32 ? 4 : 8; }
  bool reads_complex() const { return family == Family::complex || family == Family::c2r; }
  bool writes_complex() const { return family == Family::complex || family == Family::r2c; }
  /// The element type of what Weft calls the physical side.
  ElementType physical_type() const;
  /// Whether a call out of place may leave any values in its input.
  bool may_destroy_input() const;
};

/// The addresses of a call. A real array has no use for its `imaginary`.
struct Arrays {
  struct Parts {
    std::uintptr_t real = 0;
    std::uintptr_t imaginary = 0;

    Parts() = default;
    Parts(const void* real_part, const void* imaginary_part)
        : real(reinterpret_cast<std::uintptr_t>(real_part)),
          imaginary(reinterpret_cast<std::uintptr_t>(imaginary_part)) {}

    void* start() const { return reinterpret_cast<void*>(real < imaginary ? real : imaginary); }
  };

  Parts in;
  Parts out;
};

/// Ordinary arrays. The parts of a backward complex transform change places, since that turns a
/// forward transform into a backward one.
Arrays interleaved(const Request& request, const void* in, const void* out);

/// What an `fftw_plan` points to.
class Plan {
 public:
  Plan(const Request& request, const Arrays& arrays) : request_(request), arrays_(arrays) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  virtual void run(const Arrays& arrays) = 0;
  /// The problem, in one line.
  virtual std::string describe() const = 0;
  /// By the convention of 5 n log2 n for a complex line, and half of that for a real one.
  virtual double operations() const = 0;

  const Request& request() const { return request_; }
  const Arrays& arrays() const { return arrays_; }

 private:
  Request request_;
  Arrays arrays_;
};

/// Throws `weft::Error`.
[[noreturn]] void refuse(const std::string& message);
/// These refuse a result beyond 63 bits.
Index product(Index a, Index b);
Index sum(Index a, Index b);

/// Refuses a negative rank, and a null `list` that should have `rank` entries.
void check_list(const char* name, int rank, const void* list);
/// Refuses a length that `kind` cannot have.
void check_length(Index length, Kind kind);
/// The kind of each of `rank` axes. Only `Family::r2r` reads the `fftw_r2r_kind`s in `r2r`.
std::vector<Kind> kinds_of(const Request& request, int rank, const void* r2r);
/// For `Plan::operations`: those of one axis, for each point of the array.
double operations_per_point(const Request& request, Index length, Kind kind);
/// "complex128 backward" or "float32 r2c".
std::string describe(const Request& request);

}  // namespace weft::fftw
