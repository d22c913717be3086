// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_FIXUPS) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_FIXUPS
#undef WEFT_CPU_SIMD_FIXUPS
#else
#define WEFT_CPU_SIMD_FIXUPS
#endif

#include "cpu/simd/traffic.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

// Each fixup is one step of a `PairKernel`.

template <class T>
struct ZeroCell {
  static constexpr int constants = 0;
  static HWY_INLINE void apply(std::byte*, std::byte* to, const T*) { store<T>(splat(T{0}), to); }
};

template <class T>
struct CopyCell {
  static constexpr int constants = 1;
  static HWY_INLINE void apply(std::byte* from, std::byte* to, const T* factor) {
    store<T>(hn::Mul(load<T>(from), splat(*factor)), to);
  }
};

template <class T>
struct MixCells {
  static constexpr int constants = 4;
  static HWY_INLINE void apply(std::byte* from, std::byte* to, const T* matrix) {
    const Complex<T> x = load_cells<T>(from);
    store_cells<T>({hn::MulAdd(x.re, splat(matrix[0]), hn::Mul(x.im, splat(matrix[1]))),
                    hn::MulAdd(x.re, splat(matrix[2]), hn::Mul(x.im, splat(matrix[3])))},
                   to);
  }
};

template <class T>
HWY_INLINE void untangle(Complex<T>& a, Complex<T>& b, Complex<T> d) {
  const Complex<T> t = multiply<T>({hn::Sub(a.re, b.re), hn::Add(a.im, b.im)}, d);
  const Complex<T> low{hn::Add(b.re, t.re), hn::Sub(t.im, b.im)};
  b = {hn::Sub(a.re, t.re), hn::Sub(t.im, a.im)};
  a = low;
}

template <class T>
struct UntangleCells {
  static constexpr int constants = 2;
  static HWY_INLINE void apply(std::byte* low, std::byte* high, const T* d) {
    Complex<T> a = load_cells<T>(low);
    Complex<T> b = load_cells<T>(high);
    untangle<T>(a, b, {splat(d[0]), splat(d[1])});
    store_cells(a, low);
    store_cells(b, high);
  }
};

template <class T, template <class> class Step>
void for_pairs(const Tile& tile, const CellPair* pairs, Index count, const void* constants) {
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    for (Index i = 0; i < count; ++i) {
      Step<T>::apply(data + pairs[i].first, data + pairs[i].second,
                     static_cast<const T*>(constants) + i * Step<T>::constants);
    }
  }
}

template <class T>
void twiddle(std::byte* group, const Cell* cells, Index count, const std::byte* coarse,
             const std::byte* fine, Index fine_count) {
  constexpr Index number_bytes = 2 * vector_bytes<T>;
  for (Index first = 0; first < count; first += fine_count, coarse += number_bytes) {
    const Complex<T> outer = load_cells<T>(coarse);
    for (Index j = 0; j < std::min(fine_count, count - first); ++j) {
      std::byte* at = group + cells[2 * (first + j)];
      const Complex<T> factor = multiply(outer, load_cells<T>(fine + j * number_bytes));
      store_cells(multiply(load_cells<T>(at), factor), at);
    }
  }
}

template <class T>
void twiddle_to_rows(const std::byte* group, std::span<const TwiddledResult> results,
                     const std::byte* factors, const Address* rows, Index offset,
                     Lookahead& ahead) {
  constexpr int step = 8;
  Pace<step> pace(ahead);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i % step == 0) pace.step();
    const auto [value, coarse, fine] = results[i];
    const Complex<T> factor =
        multiply(load_cells<T>(factors + coarse), load_cells<T>(factors + fine));
    store_elements(multiply(load_cells<T>(group + value), factor), pointer_to(rows[i] + offset));
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
