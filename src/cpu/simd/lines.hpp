// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_LINES) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_LINES
#undef WEFT_CPU_SIMD_LINES
#else
#define WEFT_CPU_SIMD_LINES
#endif

#include "cpu/simd/dft.hpp"
#include "cpu/simd/fixups.hpp"
#include "cpu/simd/streaming.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// The results of one of the `Squares` of a group, times their twiddles.
template <class T, bool Factored>
class TwiddledResults {
 public:
  HWY_INLINE TwiddledResults(const std::byte* group, const Squares& squares, Index number,
                             Index first)
      : cells_(opaque(squares.cells + first)),
        fine_(opaque(squares.fine + (Factored ? 0 : first * number_bytes))),
        re_(opaque(group)),
        im_(opaque(group + vector_bytes<T>)),
        coarse_(load_cells<T>(Factored ? squares.coarse + number * number_bytes : fine_)) {}

  HWY_INLINE Complex<T> get(int k) const {
    Complex<T> factor = load_cells<T>(fine_ + k * number_bytes);
    if constexpr (Factored) factor = multiply(factor, coarse_);
    return multiply<T>({load<T>(re_ + cells_[k]), load<T>(im_ + cells_[k])}, factor);
  }

 private:
  static constexpr Index number_bytes = 2 * vector_bytes<T>;

  const Cell* cells_;
  const std::byte* fine_;
  const std::byte* re_;
  const std::byte* im_;
  Complex<T> coarse_;
};

/// Those, transposed.
template <class T, bool Factored>
class Square {
 public:
  HWY_INLINE Square(const std::byte* group, const Squares& squares, Index number, Index first) {
    TwiddledResults<T, Factored> results(group, squares, number, first);
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes<T>; ++lane) {
      const Complex<T> value = results.get(line_in<T>(lane));
      re_[lane] = value.re;
      im_[lane] = value.im;
    }
    transpose<T>(re_);
    transpose<T>(im_);
  }

  HWY_INLINE Complex<T> get(int column) const {
    return {re_[lane_of<T>(column)], im_[lane_of<T>(column)]};
  }

 private:
  Vector<T> re_[lanes<T>];
  Vector<T> im_[lanes<T>];
};

/// Result k goes to `wrapped + k * stride`, except the first.
template <class T, bool Stream>
struct LineSink {
  std::byte* first;
  std::byte* wrapped;
  Index stride;

  HWY_INLINE void put(int k, Complex<T> value) const {
    store_elements<Stream>(value, k == 0 ? first : wrapped + k * stride);
  }
};

template <class T, bool Factored, bool Stream>
void finish_lines_as(const Tile& given_tile, const Squares& given_squares, bool inverse,
                     std::byte* line, Index line_stride, Lookahead& ahead) {
  const Tile tile = given_tile;
  const Squares squares = given_squares;
  Pacer pace(ahead);
  constexpr Index element_bytes = 2 * sizeof(T);
  // An inverse is the forward transform with its results in reverse.
  const Index stride = (inverse ? -squares.count : squares.count) * element_bytes;
  const Index wrap = inverse ? -lanes<T> * stride : 0;
  for (Index group = 0; group < tile.groups; ++group, line += line_stride) {
    const std::byte* data = tile.data + group * tile.group_bytes;
    for (Index number = 0; number * lanes<T> < squares.count; ++number) {
      const Index first = std::min(number * lanes<T>, squares.count - lanes<T>);
      pace(lanes<T>);
      std::byte* to = line + first * element_bytes;
      dft<lanes<T>, T>(Square<T, Factored>(data, squares, number, first),
                       LineSink<T, Stream>{to, opaque(to + wrap), opaque(stride)});
    }
  }
}

template <class T>
void finish_lines(const Tile& tile, const Squares& squares, bool inverse, std::byte* lines,
                  Index line_stride, bool stream, Lookahead& ahead) {
  constexpr bool can = streams_groups<T>;
  const auto factored = stream ? finish_lines_as<T, true, can> : finish_lines_as<T, true, false>;
  const auto whole = stream ? finish_lines_as<T, false, can> : finish_lines_as<T, false, false>;
  (squares.coarse != nullptr ? factored : whole)(tile, squares, inverse, lines, line_stride, ahead);
}

template <class T, bool Factored, bool Stream>
void transpose_group_as(const std::byte* group, const Squares& given_squares, const Tile& given_to,
                        const Cell* cells, Lookahead& ahead) {
  const Squares squares = given_squares;
  const Tile to = given_to;
  Pacer pace(ahead);
  for (Index number = 0; number < to.groups; ++number) {
    pace(lanes<T>);
    std::byte* data = opaque(to.data + number * to.group_bytes);
    const std::byte* second = opaque(data + vector_bytes<T>);
#pragma GCC unroll 16
    for (int column = 0; column < (Stream ? 0 : lanes<T>); ++column) {
      prefetch_line<true>(data + cells[column]);
      prefetch_line<true>(second + cells[column]);
    }
    Square<T, Factored> square(group, squares, number, first_line<T>(to, number));
    for_cells<lanes<T>>(data, cells, [&](int column, std::byte* cell) HWY_ATTR WEFT_INLINE_LAMBDA {
      Stream ? store_elements<true>(square.get(column), cell)
             : store_cells(square.get(column), cell);
    });
  }
}

template <class T>
void transpose_group(const std::byte* group, const Squares& squares, const Tile& to,
                     const Cell* cells, bool stream, Lookahead& ahead) {
  const auto factored =
      stream ? transpose_group_as<T, true, true> : transpose_group_as<T, true, false>;
  const auto whole =
      stream ? transpose_group_as<T, false, true> : transpose_group_as<T, false, false>;
  (squares.coarse != nullptr ? factored : whole)(group, squares, to, cells, ahead);
}

template <class T>
void multiply_line(std::byte* to, const std::byte* from, const void* factors, Index count,
                   Product product) {
  constexpr Index step = 2 * vector_bytes<T>;
  const std::complex<T> factor(product.scale);
  const Complex<T> scale{splat(factor.real()), splat(factor.imag())};
  const bool scales = product.scale != 1.0;
  const Vector<T> im_before = splat(static_cast<T>(product.conjugate_before ? -1 : 1));
  const Vector<T> im_after = splat(static_cast<T>(product.conjugate_after ? -1 : 1));
  const auto apply = [&](std::byte* result, const std::byte* a, const std::byte* b)
                         HWY_ATTR WEFT_INLINE_LAMBDA {
                           Complex<T> x = load_elements<T>(a);
                           x.im = hn::Mul(x.im, im_before);
                           if (scales) x = multiply(x, scale);
                           x = multiply(x, load_elements<T>(b));
                           store_elements(Complex<T>(x.re, hn::Mul(x.im, im_after)), result);
                         };
  const auto* others = static_cast<const std::byte*>(factors);
  const Index bytes = count * 2 * Index{sizeof(T)};
  Index at = 0;
  for (; at + step <= bytes; at += step) apply(to + at, from + at, others + at);
  if (at == bytes) return;
  std::byte rest[2][step] = {};
  std::copy(from + at, from + bytes, rest[0]);
  std::copy(others + at, others + bytes, rest[1]);
  apply(rest[0], rest[0], rest[1]);
  std::copy_n(rest[0], bytes - at, to + at);
}

template <class T>
HWY_INLINE Complex<T> reversed(Complex<T> x) {
  return {hn::Reverse(Tag<T>(), x.re), hn::Reverse(Tag<T>(), x.im)};
}

/// A vector of pairs of an `Untangle`: those from `low` up and from `high` down.
template <class T, bool Factored>
class UntangledPairs {
 public:
  HWY_INLINE UntangledPairs(const std::byte* low, const std::byte* high, const std::byte* fine,
                            Complex<T> coarse)
      : low_(load_elements<T>(low)), high_(reversed(load_elements<T>(high - back))) {
    Complex<T> d = load_cells<T>(fine);
    if constexpr (Factored) {
      d = multiply(d, coarse);
      d.re = hn::Add(d.re, splat(T{0.5}));
    }
    untangle(low_, high_, d);
  }

  HWY_INLINE void store(std::byte* low, std::byte* high) const {
    store_elements(low_, low);
    store_elements(reversed(high_), high - back);
  }

  static constexpr Index back = (lanes<T> - 1) * 2 * sizeof(T);

 private:
  Complex<T> low_;
  Complex<T> high_;
};

/// Unless `next` is 0, it prefetches the line there.
template <class T, bool Factored>
HWY_INLINE void untangle_line(std::byte* to, const std::byte* from, const UntanglePairs& pairs,
                              Address next, const Pacer& pace) {
  using Pairs = UntangledPairs<T, Factored>;
  constexpr Index element_bytes = 2 * sizeof(T);
  constexpr Index step = 2 * vector_bytes<T>;
  const std::complex<T> wide(Factored ? *pairs.coarse : 1);
  const Complex<T> coarse{splat(wide.real()), splat(wide.imag())};
  const Index low = pairs.first * element_bytes;
  const Index high = pairs.half * element_bytes - low;
  const Index bytes = pairs.count * element_bytes;
  if (bytes < step) {
    std::byte ends[2][step] = {};
    const Index top = high + element_bytes - bytes;
    std::copy_n(from + low, bytes, ends[0]);
    std::copy_n(from + top, bytes, ends[1] + step - bytes);
    Pairs(ends[0], ends[1] + Pairs::back, pairs.fine, coarse).store(ends[0], ends[1] + Pairs::back);
    std::copy_n(ends[0], bytes, to + low);
    std::copy_n(ends[1] + step - bytes, bytes, to + top);
    return;
  }
  // The last vector overlaps the one before, so in place it has to be read first.
  const Index last = bytes - step;
  Pairs rest(from + low + last, from + high - last, pairs.fine + (bytes - 1) / step * step, coarse);
  const auto look_ahead = [&](Index at) HWY_ATTR WEFT_INLINE_LAMBDA {
    pace(2);
    if (next == 0) return;
#pragma GCC unroll 4
    for (Index line = 0; line < 2 * step; line += cache_line) {
      prefetch_line<true>(pointer_to(next + 2 * at + line));
    }
  };
  for (Index at = 0; at < last; at += step) {
    look_ahead(at);
    Pairs(from + low + at, from + high - at, pairs.fine + at, coarse)
        .store(to + low + at, to + high - at);
  }
  look_ahead(last);
  rest.store(to + low + last, to + high - last);
}

template <class T, bool Factored>
void untangle_lines_as(const LineRun& given_lines, const UntanglePairs& given_pairs,
                       Lookahead& ahead) {
  const LineRun lines = given_lines;
  const UntanglePairs pairs = given_pairs;
  const Pacer pace(ahead);
  for (Index line = 0; line < lines.count; ++line) {
    std::byte* to = lines.to + line * lines.to_stride;
    const Address next = line < pairs.leading ? address_of(to) + lines.to_stride : 0;
    untangle_line<T, Factored>(to, lines.from + line * lines.from_stride, pairs, next, pace);
  }
}

template <class T>
void untangle_lines(const LineRun& lines, const UntanglePairs& pairs, Lookahead& ahead) {
  (pairs.coarse != nullptr ? untangle_lines_as<T, true> : untangle_lines_as<T, false>)(lines, pairs,
                                                                                       ahead);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
