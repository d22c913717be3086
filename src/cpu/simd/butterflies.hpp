// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_BUTTERFLIES) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_BUTTERFLIES
#undef WEFT_CPU_SIMD_BUTTERFLIES
#else
#define WEFT_CPU_SIMD_BUTTERFLIES
#endif

#include "cpu/simd/dft.hpp"
#include "cpu/simd/traffic.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

template <class T>
struct Legs {
  std::byte* first;
  Index stride;

  HWY_INLINE Complex<T> get(int leg) const { return load_cells<T>(first + leg * stride); }
  HWY_INLINE void put(int leg, Complex<T> value) const { store_cells(value, first + leg * stride); }
};

template <class T>
struct TwiddledLegs {
  Legs<T> legs;
  const T* twiddles;

  HWY_INLINE void put(int leg, Complex<T> value) const {
    if (leg > 0) {
      value = multiply<T>(value, {splat(twiddles[2 * leg - 2]), splat(twiddles[2 * leg - 1])});
    }
    legs.put(leg, value);
  }
};

template <class T>
struct ScaledLegs {
  TwiddledLegs<T> legs;
  const T* scale;

  HWY_INLINE void put(int leg, Complex<T> value) const {
    legs.put(leg, leg == 0 ? scaled(value, splat(*scale)) : value);
  }
};

template <class T>
struct RowSource {
  const Address* rows;
  Index offset;

  HWY_INLINE Complex<T> get(int leg) const {
    return load_elements<T>(pointer_to(rows[leg] + offset));
  }
};

template <class T>
struct RowSink {
  const Address* rows;
  Index offset;

  HWY_INLINE void put(int leg, Complex<T> value) const {
    const Address row = rows[leg];
    if (HWY_LIKELY(row != 0)) store_elements(value, pointer_to(row + offset));
  }
};

// The kernels copy their arguments, since any store through a vector might change them.

template <class T, int Radix>
void butterflies_in_place(const Tile& given_tile, const Butterflies& given, Lookahead& ahead) {
  Pace pace(ahead);
  const Tile tile = given_tile;
  const Butterflies level = given;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const Cell* cell = level.cells;
    for (Index block = 0; block < level.blocks; ++block) {
      const Legs<T> plain{data + *cell++, level.leg_bytes};
      pace.step();
      dft<Radix, T>(plain, plain);
      const T* twiddles = static_cast<const T*>(level.twiddles);
      for (Index j = 1; j < level.per_block; ++j) {
        const Legs<T> legs{data + *cell++, level.leg_bytes};
        twiddles += 2 * (Radix - 1);
        pace.step();
        dft<Radix, T>(legs, TwiddledLegs<T>{legs, twiddles});
      }
    }
  }
}

template <class T, int Radix>
void butterflies_from_rows(const Tile& given_tile, const Butterflies& given, Rows rows,
                           double scale, Lookahead& ahead) {
  Pace pace(ahead);
  const Tile tile = given_tile;
  const Butterflies level = given;
  const T* twiddles = static_cast<const T*>(level.twiddles);
  const T factor = static_cast<T>(scale);
  for (Index j = 0; j < level.per_block; ++j, rows.rows += Radix, twiddles += 2 * (Radix - 1)) {
    std::byte* first = tile.data + level.cells[j];
    for (Index group = 0; group < tile.groups; ++group, first += tile.group_bytes) {
      const Index offset = std::min(rows.offset + group * rows.group_stride, rows.last_offset);
      pace.step();
      dft<Radix, T>(RowSource<T>{rows.rows, offset},
                    ScaledLegs<T>{{{first, level.leg_bytes}, twiddles}, &factor});
    }
  }
}

template <class T, int Radix>
void butterflies_to_rows(const Tile& given_tile, const Butterflies& given, Rows rows,
                         Lookahead& ahead) {
  Pace pace(ahead);
  const Tile tile = given_tile;
  const Butterflies level = given;
  for (Index block = 0; block < level.blocks; ++block, rows.rows += Radix) {
    std::byte* first = tile.data + level.cells[block];
    for (Index group = 0; group < tile.groups; ++group, first += tile.group_bytes) {
      const Index offset = std::min(rows.offset + group * rows.group_stride, rows.last_offset);
      pace.step();
      dft<Radix, T>(Legs<T>{first, 2 * vector_bytes<T>}, RowSink<T>{rows.rows, offset});
    }
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
