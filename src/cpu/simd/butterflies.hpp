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

/// The legs of a butterfly in memory.
template <class T>
class RowLegs {
 public:
  HWY_INLINE RowLegs(const Address* rows, Index offset)
      : rows_(rows), low_(offset), high_(opaque(offset + vector_bytes<T>)) {}

  HWY_INLINE Complex<T> get(int leg) const {
    const std::byte* row = pointer_to(rows_[leg]);
    return split_elements<T>({load<T>(row + low_), load<T>(row + high_)});
  }
  HWY_INLINE void put(int leg, Complex<T> value) const {
    std::byte* row = pointer_to(rows_[leg]);
    value = join_elements(value);
    store<T>(value.re, row + low_);
    store<T>(value.im, row + high_);
  }
  HWY_INLINE void advance(int legs) { rows_ += legs; }

 private:
  const Address* rows_;
  /// With an offset for each vector, adding it is part of the load or store.
  Index low_;
  Index high_;
};

// The kernels copy their arguments, since any store through a vector might change them.

template <class T, int Radix>
void butterflies_in_place(const Tile& given_tile, const Butterflies& given, Lookahead& ahead) {
  // Small butterflies go in pairs, which halves the cost of the loop and of pacing it.
  constexpr int pair = Radix <= 4 ? 2 : 1;
  Pace<pair * Radix> pace(ahead);
  const Tile tile = given_tile;
  const Butterflies level = given;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const Cell* cell = level.cells;
    for (Index block = 0; block < level.blocks; ++block) {
      const Cell* const end = cell + level.per_block;
      const Legs<T> plain{data + *cell++, level.leg_bytes};
      pace.step();
      dft<Radix, T>(plain, plain);
      const T* twiddles = static_cast<const T*>(level.twiddles);
      while (cell != end) {
        const Legs<T> legs{data + *cell++, level.leg_bytes};
        twiddles += 2 * (Radix - 1);
        if constexpr (pair == 1) pace.step();
        dft<Radix, T>(legs, TwiddledLegs<T>{legs, twiddles});
        if constexpr (pair == 2) {
          if (cell == end) break;
          const Legs<T> second{data + *cell++, level.leg_bytes};
          twiddles += 2 * (Radix - 1);
          pace.step();
          dft<Radix, T>(second, TwiddledLegs<T>{second, twiddles});
        }
      }
    }
  }
}

template <class T, int Radix>
void butterflies_from_rows(const Tile& given_tile, const Butterflies& given, Rows rows,
                           double scale, Lookahead& ahead) {
  Pace<Radix> pace(ahead);
  const Tile tile = given_tile;
  const Butterflies level = given;
  const T factor = static_cast<T>(scale);
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const T* twiddles = static_cast<const T*>(level.twiddles);
    RowLegs<T> source(rows.rows, rows.offset_of(group));
    const Cell* cell = level.cells;
    const Cell* const end = cell + level.per_block;
    for (; twiddles == nullptr && cell != end; ++cell, source.advance(Radix)) {
      pace.step();
      dft<Radix, T>(source, Legs<T>{data + *cell, level.leg_bytes});
    }
    for (; cell != end; ++cell) {
      pace.step();
      dft<Radix, T>(source, ScaledLegs<T>{{{data + *cell, level.leg_bytes}, twiddles}, &factor});
      source.advance(Radix);
      twiddles += 2 * (Radix - 1);
    }
  }
}

template <class T, int Radix>
void butterflies_to_rows(const Tile& given_tile, const Butterflies& given, Rows rows,
                         Lookahead& ahead) {
  Pace<Radix> pace(ahead);
  const Tile tile = given_tile;
  const Butterflies level = given;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    RowLegs<T> sink(rows.rows, rows.offset_of(group));
    for (const Cell* cell = level.cells; cell != level.cells + level.blocks; ++cell) {
      pace.step();
      dft<Radix, T>(Legs<T>{data + *cell, 2 * vector_bytes<T>}, sink);
      sink.advance(Radix);
    }
  }
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
