#pragma once

#include <string_view>

#include "weft/element.hpp"
#include "weft/export.hpp"

namespace weft::inline WEFT_ABI {

enum class Direction { forward, backward };

/// What happens along one axis. `rfft` halves it. The later kinds are FFTW's: cosine and sine, real
/// to half-complex, its inverse, and Hartley.
enum class Kind {
  none,
  fft,
  rfft,
  dct1,
  dct2,
  dct3,
  dct4,
  dst1,
  dst2,
  dst3,
  dst4,
  r2hc,
  hc2r,
  dht,
};

/// How P ranks share n points along an axis.
enum class SplitRule {
  /// The first n % P ranks get one point more than the others.
  balanced,
  /// Each rank gets ceil(n / P) points until none are left, as in FFTW-MPI.
  fftw,
};

/// `none` scales neither direction. The others are SciPy's.
enum class Norm { none, backward, ortho, forward };

enum class OutputLayout {
  /// The cheapest: each split moves on to the next axis.
  transposed,
  /// The split and memory order of the input.
  like_input,
};

/// Where the operations of a convolution act.
enum class Domain {
  /// Forward, operations, backward: filters and Poisson solves.
  spectral,
  /// Backward, operations, forward: nonlinear terms.
  physical,
};

enum class Device { cpu, gpu };

/// What does the local transforms.
enum class Engine { automatic, weft, fftw, mkl, cufft, vkfft };

/// How ranks exchange data. One that is asked for by name is never replaced.
enum class Transport {
  automatic,
  shared,
  alltoall,
  datatype,
  p2p,
  pipelined,
  ipc,
  nccl,
  nccl_pipelined,
  nvshmem,
  nvshmem_pipelined,
};

/// `estimate` runs nothing, `measure` times grids, `patient` times every choice left open.
enum class Effort { estimate, measure, patient };

/// A `cudaStream_t` or `CUstream`. Null is CUDA's default stream.
using Stream = void*;

WEFT_API const char* name_of(Direction value);
WEFT_API const char* name_of(Kind value);
WEFT_API const char* name_of(SplitRule value);
WEFT_API const char* name_of(Norm value);
WEFT_API const char* name_of(Device value);
WEFT_API const char* name_of(Engine value);
WEFT_API const char* name_of(Transport value);
WEFT_API const char* name_of(Effort value);
WEFT_API const char* name_of(ElementType value);

/// The inverse of `name_of`, in any letter case. The error for an unknown name lists the known.
template <class Choice>
WEFT_API Choice parse(std::string_view name);

}  // namespace weft::inline WEFT_ABI
