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

#include "cpu/kernels.hpp"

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

template <class T>
struct Complex {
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

template <class T>
HWY_INLINE void store_elements(Complex<T> x, std::byte* to) {
  store_cells(join_elements(x), to);
}

/// Transposes a square of `lanes` vectors.
template <class T>
HWY_INLINE void transpose([[maybe_unused]] Vector<T>* rows) {
#if HWY_TARGET != HWY_SCALAR
  constexpr int size = lanes<T>;
  constexpr int block = 16 / sizeof(T);
  const Tag<T> tag;
  Vector<T> next[size];
  if constexpr (size > 2 * block) {
#pragma GCC unroll 4
    for (int round = 1; round < size; round *= 2) {
#pragma GCC unroll 8
      for (int i = 0; i < size / 2; ++i) {
        next[i] = hn::ConcatEven(tag, rows[2 * i + 1], rows[2 * i]);
        next[i + size / 2] = hn::ConcatOdd(tag, rows[2 * i + 1], rows[2 * i]);
      }
#pragma GCC unroll 16
      for (int i = 0; i < size; ++i) rows[i] = next[i];
    }
  } else {
#pragma GCC unroll 2
    for (int round = 1; round < block; round *= 2) {
#pragma GCC unroll 4
      for (int i = 0; i < size; i += 2) {
        const int low = i / block * block + i % block / 2;
        next[i] = hn::InterleaveLower(tag, rows[low], rows[low + block / 2]);
        next[i + 1] = hn::InterleaveUpper(tag, rows[low], rows[low + block / 2]);
      }
#pragma GCC unroll 8
      for (int i = 0; i < size; ++i) rows[i] = next[i];
    }
    if constexpr (size > block) {
#pragma GCC unroll 4
      for (int i = 0; i < block; ++i) {
        rows[i] = hn::ConcatLowerLower(tag, next[i + block], next[i]);
        rows[i + block] = hn::ConcatUpperUpper(tag, next[i + block], next[i]);
      }
    }
  }
#endif
}

/// The first line of a group, in a tile that fills at least one.
template <class T>
HWY_INLINE Index first_line(const Tile& tile, Index group) {
  return std::min(group * lanes<T>, tile.lines - lanes<T>);
}

/// Hides from the compiler how a value came about.
HWY_INLINE Index opaque(Index value) {
  asm("" : "+r"(value));
  return value;
}

HWY_INLINE std::byte* pointer_to(Address address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
