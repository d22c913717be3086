// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_VECTORS
#undef WEFT_CPU_SIMD_VECTORS
#else
#define WEFT_CPU_SIMD_VECTORS
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>

#include "cpu/memory/lookahead.hpp"

#define WEFT_INLINE_LAMBDA __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<T>()));
template <class T>
constexpr Index vector_bytes = lanes<T> * sizeof(T);

constexpr int registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;
/// Whether a group's share of a row is whole cache lines, as streaming needs.
template <class T>
constexpr bool streams_groups = 2 * vector_bytes<T> >= cache_line;

template <class T>
struct Complex {
  // An implicit constructor would lack the instruction set that NEON's vectors ask for.
  HWY_INLINE Complex() {}
  HWY_INLINE Complex(Vector<T> real, Vector<T> imaginary) : re(real), im(imaginary) {}

  Vector<T> re;
  Vector<T> im;
};

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T>
HWY_INLINE Vector<T> load(const std::byte* from) {
  return hn::LoadU(Tag<T>(), reinterpret_cast<const T*>(from));
}

template <class T>
HWY_INLINE void store(Vector<T> value, std::byte* to) {
  hn::StoreU(value, Tag<T>(), reinterpret_cast<T*>(to));
}

template <class T>
HWY_INLINE void stream(Vector<T> value, std::byte* to) {
  hn::Stream(value, Tag<T>(), reinterpret_cast<T*>(to));
}

template <class T>
HWY_INLINE Complex<T> load_cells(const std::byte* from) {
  return {load<T>(from), load<T>(from + vector_bytes<T>)};
}

template <class T>
HWY_INLINE void store_cells(Complex<T> value, std::byte* to) {
  store<T>(value.re, to);
  store<T>(value.im, to + vector_bytes<T>);
}

template <class T>
HWY_INLINE Complex<T> multiply(Complex<T> a, Complex<T> b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)),
          hn::MulAdd(a.re, b.im, hn::Mul(a.im, b.re))};
}

template <class T>
HWY_INLINE Complex<T> scaled(Complex<T> a, Vector<T> factor) {
  return {hn::Mul(a.re, factor), hn::Mul(a.im, factor)};
}

/// One pair of an `Untangle`.
template <class T>
HWY_INLINE void untangle(Complex<T>& a, Complex<T>& b, Complex<T> d) {
  const Complex<T> t = multiply<T>({hn::Sub(a.re, b.re), hn::Add(a.im, b.im)}, d);
  const Complex<T> low{hn::Add(b.re, t.re), hn::Sub(t.im, b.im)};
  b = {hn::Sub(a.re, t.re), hn::Sub(t.im, a.im)};
  a = low;
}

template <class T>
constexpr int line_in(int lane) {
  return line_of_lane(lane, lanes<T>, sizeof(T));
}

/// The parts of a vector's worth of complex elements, in the order of `line_of_lane`.
template <class T>
HWY_INLINE Complex<T> split_elements(Complex<T> elements) {
  const auto [a, b] = elements;
#if HWY_TARGET == HWY_SCALAR
  return {a, b};
#else
  if constexpr (sizeof(T) == 8) {
    return {hn::InterleaveLower(Tag<T>(), a, b), hn::InterleaveUpper(Tag<T>(), a, b)};
  } else {
    // Highway 1.0 has no name for this shuffle within the blocks of wider vectors.
#if HWY_TARGET == HWY_AVX3
    return {{_mm512_shuffle_ps(a.raw, b.raw, 0x88)}, {_mm512_shuffle_ps(a.raw, b.raw, 0xdd)}};
#elif HWY_TARGET == HWY_AVX2
    return {{_mm256_shuffle_ps(a.raw, b.raw, 0x88)}, {_mm256_shuffle_ps(a.raw, b.raw, 0xdd)}};
#else
    return {hn::ConcatEven(Tag<T>(), b, a), hn::ConcatOdd(Tag<T>(), b, a)};
#endif
  }
#endif
}

template <class T>
HWY_INLINE Complex<T> join_elements(Complex<T> x) {
#if HWY_TARGET == HWY_SCALAR
  return x;
#else
  return {hn::InterleaveLower(Tag<T>(), x.re, x.im), hn::InterleaveUpper(Tag<T>(), x.re, x.im)};
#endif
}

template <class T>
HWY_INLINE Complex<T> load_elements(const std::byte* from) {
  return split_elements(load_cells<T>(from));
}

template <bool Stream = false, class T>
HWY_INLINE void store_elements(Complex<T> x, std::byte* low, std::byte* high) {
  x = join_elements(x);
  Stream ? stream<T>(x.re, low) : store<T>(x.re, low);
  Stream ? stream<T>(x.im, high) : store<T>(x.im, high);
}

template <bool Stream = false, class T>
HWY_INLINE void store_elements(Complex<T> x, std::byte* to) {
  store_elements<Stream>(x, to, to + vector_bytes<T>);
}

/// The lane that holds a line: the inverse of `line_in`.
template <class T>
constexpr int lane_of(int line) {
  constexpr int run = 8 / sizeof(T);
  constexpr int half = std::max(lanes<T> / 2, 1);
  return line % half / run * 2 * run + line / half * run + line % run;
}

#if HWY_TARGET != HWY_SCALAR
/// The even 128-bit blocks of two vectors, or their odd ones.
template <class T, bool Odd>
HWY_INLINE Vector<T> alternate_blocks(Vector<T> low, Vector<T> high) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 4) {
    return {_mm512_shuffle_f32x4(low.raw, high.raw, Odd ? 0xdd : 0x88)};
  } else {
    return {_mm512_shuffle_f64x2(low.raw, high.raw, Odd ? 0xdd : 0x88)};
  }
#else
  return Odd ? hn::ConcatUpperUpper(Tag<T>(), high, low)
             : hn::ConcatLowerLower(Tag<T>(), high, low);
#endif
}
#endif

/// Transposes a square of `lanes` vectors: first within 128-bit blocks, and then the blocks.
template <class T>
HWY_INLINE void transpose([[maybe_unused]] Vector<T>* rows) {
#if HWY_TARGET != HWY_SCALAR
  constexpr int size = lanes<T>;
  constexpr int block = 16 / sizeof(T);
  Vector<T> next[size];
#pragma GCC unroll 4
  for (int round = 1; round < size; round *= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < size / 2; ++i) {
      if (round < block) {
        const int low = 2 * i / block * block + 2 * i % block / 2;
        next[2 * i] = hn::InterleaveLower(Tag<T>(), rows[low], rows[low + block / 2]);
        next[2 * i + 1] = hn::InterleaveUpper(Tag<T>(), rows[low], rows[low + block / 2]);
      } else {
        const int low = i / block * 2 * block + i % block;
        next[i] = alternate_blocks<T, false>(rows[low], rows[low + block]);
        next[i + size / 2] = alternate_blocks<T, true>(rows[low], rows[low + block]);
      }
    }
#pragma GCC unroll 16
    for (int i = 0; i < size; ++i) rows[i] = next[i];
  }
#endif
}

/// The first line of a group, in a tile that fills at least one.
template <class T>
HWY_INLINE Index first_line(const Tile& tile, Index group) {
  return std::min(group * lanes<T>, tile.lines - lanes<T>);
}

// Many hosts forbid a load to pass a store whose address is not yet known, against Spectre. Each
// store to an address that was just loaded, from a table or from the stack, then holds up all later
// loads for about eight cycles. So kernels work out such addresses in registers, or load several at
// once.

/// The addresses that are loaded together.
constexpr int address_batch = 8;

/// Hides from the compiler how a value came about, so that it keeps no multiples on the stack.
template <class Value>
HWY_INLINE Value opaque(Value value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Calls `visit(i, data + cells[i])` for each `i` below `Count`, to store there.
template <int Count, class Visit>
HWY_INLINE void for_cells(std::byte* data, const Cell* cells, const Visit& visit) {
  constexpr int batch = std::min(Count, address_batch);
  static_assert(Count % batch == 0);
  data = opaque(data);
#pragma GCC unroll 4
  for (int first = 0; first < Count; first += batch) {
    Index offsets[batch];
#pragma GCC unroll 8
    for (int i = 0; i < batch; ++i) offsets[i] = opaque<Index>(cells[first + i]);
#pragma GCC unroll 8
    for (int i = 0; i < batch; ++i) visit(first + i, data + offsets[i]);
  }
}

HWY_INLINE std::byte* pointer_to(Address address) { return reinterpret_cast<std::byte*>(address); }

/// Into the L1 cache. To write, it also takes the line away from the cores that read it last.
template <bool Write>
HWY_INLINE void prefetch_line(const std::byte* data) {
#if HWY_ARCH_X86_64
  // The builtin needs a target flag that Highway does not set.
  if constexpr (Write) {
    asm volatile("prefetchw %0" : : "m"(*data));
    return;
  }
#endif
  __builtin_prefetch(data, Write ? 1 : 0, 3);
}

/// Unless it is `Near`, it stays out of the L1 cache.
template <bool Near, bool Write = false>
HWY_INLINE void prefetch_step(Walk walk) {
#pragma GCC unroll 4
  for (int line = 0; line < step_lines; ++line) {
    Near ? prefetch_line<Write>(walk.line(line)) : __builtin_prefetch(walk.line(line), 0, 2);
  }
}

HWY_INLINE void read_step(Lookahead& ahead) {
  const Walk walk = ahead.reads.take();
  ahead.drops ? prefetch_step<true>(walk) : prefetch_step<false>(walk);
}

/// Does the traffic that is due.
void catch_up(Lookahead& ahead);

/// Serves a `Lookahead` from a kernel.
class Pacer {
 public:
  HWY_INLINE explicit Pacer(Lookahead& ahead) : ahead_(ahead), idle_(ahead.rate == 0) {}

  /// Before each step of that many legs.
  HWY_INLINE void operator()(int legs) const {
    if (idle_) return;
    int countdown = ahead_.countdown - legs * ahead_.rate;
    for (; countdown < 0 && ahead_.only_reads && ahead_.reads.walking(); countdown += step_bytes) {
      read_step(ahead_);
    }
    ahead_.countdown = countdown;
    if (HWY_UNLIKELY(countdown < 0)) catch_up(ahead_);
  }

 private:
  Lookahead& ahead_;
  /// No traffic arises within a kernel.
  bool idle_;
};

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
