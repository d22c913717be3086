// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_LINE_PAIRS) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_LINE_PAIRS
#undef WEFT_CPU_SIMD_LINE_PAIRS
#else
#define WEFT_CPU_SIMD_LINE_PAIRS
#endif

#include "cpu/simd/lines.hpp"

// Few lengths are multiples of the lanes of the widest vectors, and at least their square. Twice as
// many suit half a vector, so two lines share a group. Each 128-bit block then has columns of both.

#if HWY_TARGET == HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// Transposes the square of each line, in `lanes / 2` vectors.
template <class T>
HWY_INLINE void transpose_pair(Vector<T>* rows) {
  constexpr int run = lanes<T> / 8;
  if constexpr (run == 2) {
#pragma GCC unroll 4
    for (int k = 0; k < 8; k += 2) {
      const Vector<T> even{_mm512_mask_moveldup_ps(rows[k].raw, 0xaaaa, rows[k + 1].raw)};
      rows[k + 1] = {_mm512_mask_movehdup_ps(rows[k + 1].raw, 0x5555, rows[k].raw)};
      rows[k] = even;
    }
  }
#pragma GCC unroll 4
  for (int turn = 0; turn < 2 * run; ++turn) {
    Vector<T>* x = rows + turn % run;
    const Vector<T> second = alternate_blocks<T, false>(x[2 * run], x[3 * run]);
    x[3 * run] = alternate_blocks<T, true>(x[2 * run], x[3 * run]);
    x[2 * run] = alternate_blocks<T, true>(x[0], x[run]);
    x[0] = alternate_blocks<T, false>(x[0], x[run]);
    x[run] = second;
  }
}

template <class T>
struct PairSquare {
  HWY_INLINE PairSquare() {}
  HWY_INLINE Complex<T> get(int column) const { return {re[column], im[column]}; }

  Vector<T> re[lanes<T> / 2];
  Vector<T> im[lanes<T> / 2];
};

/// As a `LineSink`, with the other line `distance` further on.
template <class T>
struct PairSink {
  std::byte* first;
  std::byte* wrapped;
  Index stride;
  Index distance;

  HWY_INLINE void put(int k, Complex<T> value) const {
    std::byte* to = opaque(k == 0 ? first : wrapped + k * stride);
    store_elements(value, to, to + distance);
  }
};

template <class T, bool Factored>
void finish_line_pairs_as(const Tile& given_tile, const Squares& given_squares, bool inverse,
                          std::byte* line, Index line_stride, Lookahead& ahead) {
  constexpr int columns = lanes<T> / 2;
  constexpr Index element_bytes = 2 * sizeof(T);
  const Tile tile = given_tile;
  const Squares squares = given_squares;
  Pacer pace(ahead);
  const Index stride = (inverse ? -squares.count : squares.count) * element_bytes;
  const Index wrap = inverse ? -columns * stride : 0;
  for (Index group = 0; group < tile.groups; ++group, line += 2 * line_stride) {
    const std::byte* data = tile.data + group * tile.group_bytes;
    const Index distance = 2 * group + 1 < tile.lines ? line_stride : 0;
    for (Index number = 0; number * columns < squares.count; ++number) {
      const Index first = std::min(number * columns, squares.count - columns);
      pace(columns);
      TwiddledResults<T, Factored> results(data, squares, number, first);
      PairSquare<T> square;
#pragma GCC unroll 8
      for (int k = 0; k < columns; ++k) {
        const Complex<T> value = results.get(k);
        square.re[k] = value.re;
        square.im[k] = value.im;
      }
      transpose_pair<T>(square.re);
      transpose_pair<T>(square.im);
      std::byte* to = line + first * element_bytes;
      dft<columns, T>(square, PairSink<T>{to, opaque(to + wrap), opaque(stride), opaque(distance)});
    }
  }
}

template <class T>
void finish_line_pairs(const Tile& tile, const Squares& squares, bool inverse, std::byte* lines,
                       Index line_stride, Lookahead& ahead) {
  (squares.coarse != nullptr
       ? finish_line_pairs_as<T, true>
       : finish_line_pairs_as<T, false>)(tile, squares, inverse, lines, line_stride, ahead);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
