#include "plan.hpp"

#include <fftw3.h>

#include <array>
#include <cmath>
#include <utility>

#include "weft/error.hpp"

namespace weft::fftw {

ElementType Request::physical_type() const {
  return family == Family::complex ? complex_type(precision) : precision;
}

bool Request::may_destroy_input() const {
  if ((flags & FFTW_PRESERVE_INPUT) != 0) return false;
  return family == Family::c2r || (flags & FFTW_DESTROY_INPUT) != 0;
}

Arrays interleaved(const Request& request, const void* in, const void* out) {
  Arrays arrays{{in, in}, {out, out}};
  for (Arrays::Parts* parts : {&arrays.in, &arrays.out}) {
    parts->imaginary += request.real_bytes();
    if (request.sign == FFTW_BACKWARD) std::swap(parts->real, parts->imaginary);
  }
  return arrays;
}

void refuse(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

Index product(Index a, Index b) {
  Index result = 0;
  if (__builtin_mul_overflow(a, b, &result)) refuse("the size of an array overflows 63 bits");
  return result;
}

Index sum(Index a, Index b) {
  Index result = 0;
  if (__builtin_add_overflow(a, b, &result)) refuse("the size of an array overflows 63 bits");
  return result;
}

void check_list(const char* name, int rank, const void* list) {
  if (rank < 0) refuse("the rank " + std::to_string(rank) + " is negative");
  if (rank > 0 && list == nullptr) refuse(std::string("the argument '") + name + "' is null");
}

void check_length(Index length, Kind kind) {
  if (length < (kind == Kind::none ? 0 : 1)) {
    refuse((kind == Kind::none ? "a loop cannot have the count "
                               : "a dimension cannot have the size ") +
           std::to_string(length));
  }
  if (kind == Kind::dct1 && length == 1) refuse("FFTW_REDFT00 needs at least 2 points");
}

std::vector<Kind> kinds_of(const Request& request, int rank, const void* r2r) {
  check_list("kind", rank, request.family == Family::r2r ? r2r : &request);
  if (request.sign != FFTW_FORWARD && request.sign != FFTW_BACKWARD) {
    refuse("the sign " + std::to_string(request.sign) +
           " is neither FFTW_FORWARD nor FFTW_BACKWARD");
  }
  std::vector<Kind> kinds(rank, Kind::fft);
  if (request.reads_complex() != request.writes_complex() && rank > 0) kinds.back() = Kind::rfft;
  // In the order of `fftw_r2r_kind`.
  constexpr std::array known{Kind::r2hc, Kind::hc2r, Kind::dht,  Kind::dct1, Kind::dct3, Kind::dct2,
                             Kind::dct4, Kind::dst1, Kind::dst3, Kind::dst2, Kind::dst4};
  static_assert(sizeof(fftw_r2r_kind) == sizeof(int));
  for (int axis = 0; request.family == Family::r2r && axis < rank; ++axis) {
    const int kind = static_cast<const int*>(r2r)[axis];
    if (kind < 0 || kind >= std::ssize(known))
      refuse(std::to_string(kind) + " is no fftw_r2r_kind");
    kinds[axis] = known[kind];
  }
  return kinds;
}

double operations_per_point(const Request& request, Index length, Kind kind) {
  if (kind == Kind::none) return 0;
  return (request.family == Family::complex ? 5 : 2.5) * std::log2(static_cast<double>(length));
}

std::string describe(const Request& request) {
  constexpr std::array names{" forward", " r2c", " c2r", " r2r"};
  return std::string(name_of(request.physical_type())) +
         (request.sign == FFTW_BACKWARD ? " backward" : names[static_cast<int>(request.family)]);
}

}  // namespace weft::fftw
