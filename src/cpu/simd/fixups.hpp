// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_FIXUPS) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_FIXUPS
#undef WEFT_CPU_SIMD_FIXUPS
#else
#define WEFT_CPU_SIMD_FIXUPS
#endif

#include "cpu/kernels.hpp"
#include "cpu/simd/vectors.hpp"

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
struct AddCells {
  static constexpr int constants = 1;
  static HWY_INLINE void apply(std::byte* first, std::byte* second, const T* factor) {
    const Complex<T> a = load_cells<T>(first);
    const Complex<T> b = load_cells<T>(second);
    const Vector<T> c = splat(*factor);
    store_cells<T>({hn::MulAdd(a.re, c, b.re), hn::MulAdd(a.im, c, b.im)}, first);
    store_cells<T>({hn::Add(a.re, b.re), hn::Add(a.im, b.im)}, second);
  }
};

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

template <class T, template <class> class Step, int Count>
HWY_INLINE void apply_pairs(std::byte* data, const CellPair* pairs, const T* constants) {
  Index cells[Count][2];
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) {
    cells[i][0] = opaque<Index>(pairs[i].first);
    cells[i][1] = opaque<Index>(pairs[i].second);
  }
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i) {
    Step<T>::apply(data + cells[i][0], data + cells[i][1], constants + i * Step<T>::constants);
  }
}

template <class T, template <class> class Step>
void for_pairs(const Tile& tile, const CellPair* pairs, Index count, const void* constants) {
  constexpr int batch = address_batch / 2;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const T* own = static_cast<const T*>(constants);
    Index i = 0;
    for (; i + batch <= count; i += batch, own += batch * Step<T>::constants) {
      apply_pairs<T, Step, batch>(data, pairs + i, own);
    }
    for (; i < count; ++i, own += Step<T>::constants) apply_pairs<T, Step, 1>(data, pairs + i, own);
  }
}

template <class T>
void rotate_cells(const Tile& tile, const CellPair* pairs, Index count, const void* constants) {
  const T* factors = static_cast<const T*>(constants);
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    Complex<T> value = load_cells<T>(data + pairs[0].first);
    const auto step = [&](Index i, std::byte* to) HWY_ATTR WEFT_INLINE_LAMBDA {
      const Complex<T> product =
          multiply<T>(value, {splat(factors[2 * i]), splat(factors[2 * i + 1])});
      if (i + 1 < count) value = load_cells<T>(data + pairs[i + 1].first);
      store_cells(product, to);
    };
    constexpr int batch = address_batch / 2;
    Index i = 0;
    for (; i + batch < count; i += batch) {
      Index cells[batch];
#pragma GCC unroll 4
      for (int j = 0; j < batch; ++j) cells[j] = opaque<Index>(pairs[i + j].second);
#pragma GCC unroll 4
      for (int j = 0; j < batch; ++j) step(i + j, data + cells[j]);
    }
    for (; i < count; ++i) step(i, data + pairs[i].second);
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

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
