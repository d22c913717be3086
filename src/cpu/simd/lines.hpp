// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_LINES) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_LINES
#undef WEFT_CPU_SIMD_LINES
#else
#define WEFT_CPU_SIMD_LINES
#endif

#include "cpu/simd/dft.hpp"
#include "cpu/simd/fixups.hpp"
#include "cpu/simd/traffic.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// A square of complex numbers whose rows are lanes.
template <class T>
struct LaneSquare {
  Vector<T> re[lanes<T>];
  Vector<T> im[lanes<T>];

  HWY_INLINE Complex<T> get(int line) const {
    constexpr int run = 8 / sizeof(T);
    constexpr int half = lanes<T> / 2;
    const int lane = line % half / run * 2 * run + line / half * run + line % run;
    return {re[lane], im[lane]};
  }
};

/// Result k goes to `wrapped + k * stride`, except the first.
template <class T>
struct LineSink {
  std::byte* first;
  std::byte* wrapped;
  Index stride;

  HWY_INLINE void put(int k, Complex<T> value) const {
    store_elements(value, k == 0 ? first : wrapped + k * stride);
  }
};

template <class T>
void join_lanes(const Tile& given_tile, const LaneJoin& given, std::byte* line, Index line_stride,
                Lookahead& ahead) {
  Pace<lanes<T>> pace(ahead);
  const Tile tile = given_tile;
  const LaneJoin join = given;
  constexpr Index element_bytes = 2 * sizeof(T);
  // An inverse is the forward transform with its results in reverse.
  const Index stride = (join.inverse ? -join.count : join.count) * element_bytes;
  const Index wrap = join.inverse ? -lanes<T> * stride : 0;
  for (Index group = 0; group < tile.groups; ++group, line += line_stride) {
    const std::byte* data = tile.data + group * tile.group_bytes;
    for (Index start = 0; start < join.count; start += lanes<T>) {
      const Index first = std::min(start, join.count - lanes<T>);
      const auto* twiddles =
          static_cast<const std::byte*>(join.twiddles) + first * 2 * vector_bytes<T>;
      pace.step();
      LaneSquare<T> square;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes<T>; ++lane) {
        const int k = line_in<T>(lane);
        const Complex<T> value = multiply(load_cells<T>(data + join.cells[first + k]),
                                          load_cells<T>(twiddles + k * 2 * vector_bytes<T>));
        square.re[lane] = value.re;
        square.im[lane] = value.im;
      }
      transpose<T>(square.re);
      transpose<T>(square.im);
      std::byte* to = line + first * element_bytes;
      dft<lanes<T>, T>(square, LineSink<T>{to, to + wrap, stride});
    }
  }
}

/// Up to a vector of complex elements.
template <class T>
HWY_INLINE Complex<T> load_some(const std::byte* from, Index count) {
  if (count == lanes<T>) return load_elements<T>(from);
  std::byte part[2 * vector_bytes<T>] = {};
  std::copy_n(from, count * 2 * sizeof(T), part);
  return load_elements<T>(part);
}

template <class T>
void multiply_line(std::byte* to, const std::byte* from, const void* factors, Index count,
                   bool conjugate) {
  const Vector<T> sign = splat(static_cast<T>(conjugate ? -1 : 1));
  for (Index first = 0; first < count; first += lanes<T>) {
    const Index at = first * 2 * Index{sizeof(T)};
    const Index some = std::min<Index>(lanes<T>, count - first);
    Complex<T> value = multiply(load_some<T>(from + at, some),
                                load_some<T>(static_cast<const std::byte*>(factors) + at, some));
    value.im = hn::Mul(value.im, sign);
    std::byte part[2 * vector_bytes<T>];
    store_elements(value, some == lanes<T> ? to + at : part);
    if (some < lanes<T>) std::copy_n(part, some * 2 * sizeof(T), to + at);
  }
}

template <class T>
HWY_INLINE Complex<T> reversed(Complex<T> x) {
  return {hn::Reverse(Tag<T>(), x.re), hn::Reverse(Tag<T>(), x.im)};
}

template <class T>
void untangle_line(std::byte* to, const std::byte* from, const void* factors, Index half,
                   Index first, Index count) {
  constexpr Index element_bytes = 2 * sizeof(T);
  // Out of place, a remainder can go over some pairs again.
  const bool overlap = to != from && count >= lanes<T>;
  Index done = 0;
  for (; done + (overlap ? 1 : lanes<T>) <= count; done += lanes<T>) {
    const Index i = std::min(done, count - lanes<T>);
    const Index low = (first + i) * element_bytes;
    const Index high = (half - first - i - (lanes<T> - 1)) * element_bytes;
    Complex<T> a = load_elements<T>(from + low);
    Complex<T> b = reversed(load_elements<T>(from + high));
    untangle(a, b, load_elements<T>(static_cast<const std::byte*>(factors) + i * element_bytes));
    store_elements(a, to + low);
    store_elements(reversed(b), to + high);
  }
  for (; done < count; ++done) {
    const T* d = static_cast<const T*>(factors) + 2 * done;
    const Index low = 2 * (first + done);
    const Index high = 2 * half - low;
    const T* x = reinterpret_cast<const T*>(from);
    const T a[2] = {x[low], x[low + 1]};
    const T b[2] = {x[high], x[high + 1]};
    const T t[2] = {d[0] * (a[0] - b[0]) - d[1] * (a[1] + b[1]),
                    d[0] * (a[1] + b[1]) + d[1] * (a[0] - b[0])};
    T* y = reinterpret_cast<T*>(to);
    y[low] = b[0] + t[0];
    y[low + 1] = t[1] - b[1];
    y[high] = a[0] - t[0];
    y[high + 1] = t[1] - a[1];
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
