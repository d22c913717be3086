#pragma once

#include <memory>
#include <string>

#include "cpu/kernels.hpp"

namespace weft::detail::cpu {

struct CoreSpec {
  Index length = 0;
  bool inverse = false;
  /// Multiplies every result.
  double scale = 1;
  ElementType precision = ElementType::float64;
  int variant = 0;
  /// If not 0, all later inputs are zero, or no later outputs are needed.
  Index inputs = 0;
  Index outputs = 0;
  /// Those that could share each line.
  int threads = 1;

  Index element_bytes() const { return precision == ElementType::float32 ? 8 : 16; }
  Index line_bytes() const { return length * element_bytes(); }
};

/// Lines without gaps. A line of `to` is either its own line of `from`, or apart from all of them.
struct CoreLines {
  const std::byte* from;
  std::byte* to;
  Index count = 1;
  Index from_stride = 0;
  Index to_stride = 0;
  /// They lie in main memory, as opposed to a cache.
  bool far = false;
  /// Write past the caches. Only if the FFT `streams`, and all results start on a cache line.
  bool stream = false;
  /// Whether the same thread goes on with the line after these.
  bool followed = false;
};

/// A plain complex FFT: the part of a transform that an outside engine can supply.
class CoreFft {
 public:
  virtual ~CoreFft() = default;

  /// `work` is aligned to a cache line. `threads` is 1 unless it is `threaded`.
  virtual void run(const CoreLines& lines, std::byte* work, int threads,
                   Lookahead& ahead) const = 0;
  virtual Index work_bytes(Index lines, int threads) const = 0;
  virtual bool threaded() const { return false; }
  virtual bool streams() const { return false; }
  /// It takes this many lines in the time of one.
  virtual Index lines_at_once() const { return 1; }
  /// For how long it serves the `Lookahead` during one line.
  virtual Index legs() const { return 0; }
  /// Its passes over a line that fits no cache.
  virtual int sweeps() const { return 1; }
  virtual std::string describe() const = 0;
};

using CoreMaker = std::unique_ptr<CoreFft> (*)(const CoreSpec& spec);

/// For a multiple of the SIMD lanes, and at least their square.
std::unique_ptr<CoreFft> make_in_line_fft(const CoreSpec& spec);

/// The same with two lines at a time, each in half of the lanes. The kernels must have
/// `finish_line_pairs`.
std::unique_ptr<CoreFft> make_line_pair_fft(const CoreSpec& spec);

/// Treats a line as a matrix with this many rows, and transforms its columns and then its rows.
std::unique_ptr<CoreFft> make_four_step_fft(const CoreSpec& spec, Index rows);

/// Bluestein's algorithm, for any length.
std::unique_ptr<CoreFft> make_chirp_fft(const CoreSpec& spec);

/// The best of those for one line.
std::unique_ptr<CoreFft> make_own_fft(const CoreSpec& spec);

/// The real core of a `Reduction`, around complex FFTs from `make_core`.
std::unique_ptr<CoreFft> make_real_line_fft(const CoreSpec& spec, CoreMaker make_core);

}  // namespace weft::detail::cpu
