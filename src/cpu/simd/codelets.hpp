// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_CODELETS) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_CODELETS
#undef WEFT_CPU_SIMD_CODELETS
#else
#define WEFT_CPU_SIMD_CODELETS
#endif

#include "cpu/simd/dft.hpp"
#include "cpu/simd/short_lines.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

template <class T>
struct Legs {
  std::byte* first;
  Index stride;

  HWY_INLINE Complex<T> get(int leg) const { return load_cells<T>(first + leg * stride); }
  HWY_INLINE void put(int leg, Complex<T> value) const { store_cells(value, first + leg * stride); }
  HWY_INLINE Legs as_sink() const { return {opaque(first), opaque(stride)}; }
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
template <class T, int Radix, bool Stream = false>
class RowLegs {
 public:
  HWY_INLINE RowLegs(const Rows& rows, Index group) : given_(rows), rows_(rows.rows) {
    const Index offset = rows.offset + group * rows.group_stride;
    const bool last = offset >= rows.last_offset;
    low_ = opaque(last ? rows.last_offset : offset);
    high_ = opaque(low_ + vector_bytes<T> + (last ? rows.last_gap : rows.gap));
  }

  HWY_INLINE Address row(int leg) const { return opaque(rows_[leg]); }
  HWY_INLINE Complex<T> get(int leg) const {
    const Address from = row(leg);
    return split_elements<T>({load<T>(pointer_to(from + low_)), load<T>(pointer_to(from + high_))});
  }
  HWY_INLINE void put(Address row, Complex<T> value) const {
    store_elements<Stream>(value, pointer_to(row + low_), pointer_to(row + high_));
  }
  HWY_INLINE void advance() { rows_ += Radix; }

  template <bool Write>
  HWY_INLINE void prefetch() const {
    if (Stream || !given_.prefetch) return;
    const Address* rows = rows_ + given_.lead_rows;
    // A row that starts within a cache line shares that with the group before.
    const Index first = opaque(low_ + given_.lead_bytes + cache_line - 1);
    const Index second = opaque(high_ + given_.lead_bytes + cache_line - 1);
#pragma GCC unroll 8
    for (int leg = 0; leg < Radix; ++leg) {
      const Address row = rows[leg];
      prefetch_line<Write>(pointer_to(row + first));
      if (vector_bytes<T> == cache_line) prefetch_line<Write>(pointer_to(row + second));
    }
  }

 private:
  const Rows& given_;
  const Address* rows_;
  Index low_;
  Index high_;
};

/// Writes to such legs. `places` is room for their addresses.
template <class T, int Radix, bool Stream>
struct RowSink {
  const RowLegs<T, Radix, Stream>& legs;
  Address* places;

  HWY_INLINE void locate(int leg) const { places[leg] = legs.row(leg); }
  HWY_INLINE void put(int leg, Complex<T> value) const { legs.put(places[leg], value); }
};

template <class T, int Radix>
void level_in_tile(const Tile& tile, const Butterflies& level, Lookahead& ahead) {
  Pacer pace(ahead);
  // Any store through a vector might change the arguments.
  const Index leg_bytes = level.leg_bytes;
  const Index count = level.blocks * level.per_block;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const Cell* cell = level.cells;
    const Cell* const end = cell + count;
    if (level.twiddles == nullptr) {
      for (; cell != end; ++cell) {
        pace(Radix);
        const Legs<T> legs{opaque(data + *cell), leg_bytes};
        dft<Radix, T>(legs, legs.as_sink());
      }
    }
    while (Radix <= max_twiddled_radix && cell != end) {
      const T* twiddles = static_cast<const T*>(level.twiddles);
      for (const Cell* stop = cell + level.per_block; cell != stop; ++cell) {
        pace(Radix);
        const Legs<T> legs{opaque(data + *cell), leg_bytes};
        dft<Radix, T>(legs, TwiddledLegs<T>{legs.as_sink(), twiddles});
        twiddles += 2 * (Radix - 1);
      }
    }
  }
}

template <class T, int Radix>
void level_from_rows(const Tile& tile, const Butterflies& level, const Rows& rows, double scale,
                     Lookahead& ahead) {
  Pacer pace(ahead);
  const Index leg_bytes = level.leg_bytes;
  const T factor = static_cast<T>(scale);
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const T* twiddles = static_cast<const T*>(level.twiddles);
    RowLegs<T, Radix> source(rows, group);
    const Cell* cell = level.cells;
    const Cell* const end = cell + level.per_block;
    for (; twiddles == nullptr && cell != end; ++cell, source.advance()) {
      pace(Radix);
      source.template prefetch<false>();
      dft<Radix, T>(source, Legs<T>{data + *cell, leg_bytes}.as_sink());
    }
    for (; Radix <= max_twiddled_radix && cell != end; ++cell, source.advance()) {
      pace(Radix);
      source.template prefetch<false>();
      const Legs<T> legs{data + *cell, leg_bytes};
      dft<Radix, T>(source, ScaledLegs<T>{{legs.as_sink(), twiddles}, &factor});
      twiddles += 2 * (Radix - 1);
    }
  }
}

template <class T, int Radix, bool Stream>
HWY_INLINE void write_level(const Tile& tile, const Butterflies& level, const Rows& rows,
                            Lookahead& ahead) {
  Pacer pace(ahead);
  const Cell* const end = level.cells + level.blocks;
  const Index leg_bytes = Stream ? level.leg_bytes : 2 * vector_bytes<T>;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    RowLegs<T, Radix, Stream> sink(rows, group);
    for (const Cell* cell = level.cells; cell != end; ++cell, sink.advance()) {
      pace(Radix);
      sink.template prefetch<true>();
      Address places[Radix];
      dft<Radix, T>(Legs<T>{opaque(data + *cell), leg_bytes},
                    RowSink<T, Radix, Stream>{sink, places});
    }
  }
}

/// Zen 3 streams scattered cache lines at less than half the rate of such runs.
constexpr Index run_bytes = 256;

/// Streams the first `groups` numbers of each of `count` runs to the rows of group `first` onwards.
template <class T>
HWY_NOINLINE void stream_runs(const std::byte* runs, int count, const Address* to, const Rows& rows,
                              Index first, Index groups) {
  constexpr Index number_bytes = 2 * vector_bytes<T>;
  constexpr int most = run_bytes / number_bytes;
  Index offsets[most];
#pragma GCC unroll 4
  for (int i = 0; i < most; ++i) {
    offsets[i] = std::min(rows.offset + (first + i) * rows.group_stride, rows.last_offset);
  }
  for (const Address* end = to + count; to != end; ++to, runs += run_bytes) {
    const Address row = *to;
#pragma GCC unroll 4
    for (int i = 0; i < most; ++i) {
      if (i < groups)
        store_elements<true>(load_cells<T>(runs + i * number_bytes), pointer_to(row + offsets[i]));
    }
  }
}

/// For groups that have one cache line of each row. The results of a few meet in a buffer.
template <class T, int Radix>
HWY_INLINE void write_level_in_runs(const Tile& tile, const Butterflies& level, const Rows& rows,
                                    Lookahead& ahead) {
  constexpr Index number_bytes = 2 * vector_bytes<T>;
  Pacer pace(ahead);
  alignas(cache_line) std::byte runs[Radix * run_bytes];
  for (Index block = 0; block < level.blocks; ++block) {
    for (Index first = 0; first < tile.groups; first += run_bytes / number_bytes) {
      const Index groups = std::min(run_bytes / number_bytes, tile.groups - first);
      std::byte* data = tile.data + first * tile.group_bytes + level.cells[block];
      for (Index i = 0; i < groups; ++i, data += tile.group_bytes) {
        pace(Radix);
        dft<Radix, T>(Legs<T>{opaque(data), level.leg_bytes},
                      Legs<T>{opaque(runs + i * number_bytes), run_bytes});
      }
      stream_runs<T>(runs, Radix, rows.rows + block * Radix, rows, first, groups);
    }
  }
}

template <class T, int Radix>
void level_to_rows(const Tile& tile, const Butterflies& level, const Rows& rows, Lookahead& ahead) {
  if constexpr (2 * vector_bytes<T> == cache_line) {
    if (rows.stream) return write_level_in_runs<T, Radix>(tile, level, rows, ahead);
  } else if constexpr (streams_groups<T>) {
    if (rows.stream) return write_level<T, Radix, true>(tile, level, rows, ahead);
  }
  write_level<T, Radix, false>(tile, level, rows, ahead);
}

template <class T, int Radix>
void level_between_rows(Index groups, const Rows& from, const Rows& to, Lookahead& ahead) {
  Pacer pace(ahead);
  for (Index group = 0; group < groups; ++group) {
    const RowLegs<T, Radix> source(from, group);
    const RowLegs<T, Radix> sink(to, group);
    pace(Radix);
    source.template prefetch<false>();
    sink.template prefetch<true>();
    Address places[Radix];
    dft<Radix, T>(source, RowSink<T, Radix, false>{sink, places});
  }
}

template <class T, int Radix>
void add_radix(CodeletTable& table) {
  table[Radix] = {level_in_tile<T, Radix>,
                  level_from_rows<T, Radix>,
                  level_to_rows<T, Radix>,
                  level_between_rows<T, Radix>,
                  nullptr,
                  nullptr};
  // Narrower vectors come with too few registers for it.
  if constexpr (vector_bytes<T> >= 64 && 2 * Radix >= lanes<T>) {
    table[Radix].between_lines = level_between_lines<T, Radix>;
    table[Radix].between_real_lines = level_between_real_lines<T, Radix>;
  }
}

template <class T, int... Radices>
void add_codelets(CodeletTable& table) {
  (add_radix<T, Radices>(table), ...);
}

/// Large radices need many registers. Older instruction sets get few, to bound the build time.
template <class T>
CodeletTable make_codelets() {
  CodeletTable table{};
  add_codelets<T, 1, 2, 3, 4, 5, 7, 11, 13>(table);
  if constexpr (vector_bytes<T> >= 32 || registers >= 32)
    add_codelets<T, 6, 8, 9, 10, 12, 15, 16>(table);
  if constexpr (vector_bytes<T> >= 64) add_codelets<T, 14, 18, 20, 24, 25, 32>(table);
  return table;
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
