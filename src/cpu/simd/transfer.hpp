// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_TRANSFER) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_TRANSFER
#undef WEFT_CPU_SIMD_TRANSFER
#else
#define WEFT_CPU_SIMD_TRANSFER
#endif

#include "cpu/simd/streaming.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

/// Moves real values into the order of `line_of_lane`, or out of it.
template <class T, bool Gather>
HWY_INLINE Vector<T> reorder(Vector<T> value) {
  hwy::MakeSigned<T> sources[lanes<T>];
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes<T>; ++lane) {
    const int line = line_in<T>(lane);
    sources[Gather ? lane : line] = Gather ? line : lane;
  }
  return hn::TableLookupLanes(value, hn::SetTableIndices(Tag<T>(), sources));
}

/// Whole vectors, or else their first `count` reals, which may be none. The other lanes load as 0.
template <class T, bool Whole>
class Access {
 public:
  HWY_INLINE explicit Access(Index count)
      : mask_(hn::FirstN(Tag<T>(), std::clamp<Index>(count, 0, lanes<T>))) {}

  HWY_INLINE Vector<T> read(const std::byte* from) const {
    return Whole ? load<T>(from)
                 : hn::MaskedLoad(mask_, Tag<T>(), reinterpret_cast<const T*>(from));
  }
  HWY_INLINE void write(Vector<T> value, std::byte* to, bool streams = false) const {
    if constexpr (Whole) {
      streams ? stream<T>(value, to) : store<T>(value, to);
    } else {
      hn::BlendedStore(value, mask_, Tag<T>(), reinterpret_cast<T*>(to));
    }
  }

 private:
  hn::Mask<Tag<T>> mask_;
};

/// For lines that lie side by side. Unless `Whole`, they do not fill a group.
template <class T, bool Gather, bool Whole, int Components>
void transfer_rows(const Tile& given_tile, const Strip& given_strip, T factor, Lookahead& ahead) {
  const Tile tile = given_tile;
  const Strip strip = given_strip;
  Pacer pace(ahead);
  const Vector<T> scale = splat(factor);
  const Access<T, Whole> low(tile.lines * Components);
  const Access<T, Whole> high(tile.lines * Components - lanes<T>);
  const Index groups = Whole ? tile.groups : 1;
  const bool two_halves = Whole || tile.lines * Components > lanes<T>;
  for (Index j = 0; j < strip.count; ++j) {
    std::byte* row = strip.data + j * strip.element_stride;
    std::byte* re = tile.data + strip.cells[j * Components];
    std::byte* im = tile.data + strip.cells[(j + 1) * Components - 1];
    if (Whole) pace(static_cast<int>(groups));
    for (Index group = 0; group < groups; ++group, re += tile.group_bytes, im += tile.group_bytes) {
      std::byte* memory = row + (Whole ? first_line<T>(tile, group) * strip.line_stride : 0);
      std::byte* upper = memory + vector_bytes<T>;
      if (strip.lead_bytes != 0) {
        prefetch_line<!Gather>(memory + strip.lead_bytes);
        if (Components == 2) prefetch_line<!Gather>(upper + strip.lead_bytes);
      }
      if constexpr (Components == 2 && Gather) {
        const Vector<T> rest = two_halves ? high.read(upper) : splat(T{0});
        const Complex<T> value = scaled(split_elements<T>({low.read(memory), rest}), scale);
        store<T>(value.re, re);
        store<T>(value.im, im);
      } else if constexpr (Components == 2) {
        const Complex<T> value = join_elements<T>({load<T>(re), load<T>(im)});
        low.write(value.re, memory, strip.stream);
        if (two_halves) high.write(value.im, upper, strip.stream);
      } else {
        Vector<T> value = Gather ? hn::Mul(low.read(memory), scale) : load<T>(re);
        value = reorder<T, Gather>(value);
        Gather ? store<T>(value, re) : low.write(value, memory, strip.stream);
      }
    }
  }
}

/// For lines without gaps that fill a group, each of at least a vector's length.
template <class T, bool Gather, bool Scaled>
void transfer_squares(const Tile& given_tile, const Strip& given_strip, T factor,
                      Lookahead& ahead) {
  const Tile tile = given_tile;
  const Strip strip = given_strip;
  Pacer pace(ahead);
  const Index reals = strip.count * strip.components;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = opaque(tile.data + group * tile.group_bytes);
    std::byte* lines = opaque(strip.data + first_line<T>(tile, group) * strip.line_stride);
    for (Index start = 0; start < reals; start += lanes<T>) {
      pace((lanes<T> + 1) / 2);
      const Index first = std::min(start, reals - lanes<T>);
      const Cell* cells = opaque(strip.cells + first);
      const Index stride = opaque(strip.line_stride);
      const Index lead = opaque(strip.lead_bytes);
      std::byte* corner = lines + first * sizeof(T);
      Vector<T> square[lanes<T>];
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i) {
        if (Gather) prefetch_line<false>(corner + lead);
        Vector<T> value = load<T>(Gather ? corner : data + cells[i]);
        if constexpr (Scaled) value = hn::Mul(value, splat(factor));
        square[Gather ? lane_of<T>(i) : i] = value;
        if (Gather) corner = opaque(corner + stride);
      }
      transpose<T>(square);
      if constexpr (Gather) {
        for_cells<lanes<T>>(data, cells, [&](int i, std::byte* cell) HWY_ATTR WEFT_INLINE_LAMBDA {
          store<T>(square[i], cell);
        });
      } else {
#pragma GCC unroll 16
        for (int line = 0; line < lanes<T>; ++line, corner = opaque(corner + stride)) {
          prefetch_line<true>(corner + lead);
          store<T>(square[lane_of<T>(line)], corner);
        }
      }
    }
  }
}

/// For such lines that are shorter than a vector.
template <class T, bool Gather>
void transfer_short_lines(const Tile& given_tile, const Strip& given_strip, T factor,
                          Lookahead& ahead) {
  Pacer pace(ahead);
  const Tile tile = given_tile;
  const Strip strip = given_strip;
  const Index reals = strip.count * strip.components;
  const Access<T, false> access(reals);
  // The columns that the lines lack stand in for the first, and are stored before it.
  Cell cells[lanes<T>];
  for (int i = 0; i < lanes<T>; ++i) cells[lanes<T> - 1 - i] = strip.cells[i < reals ? i : 0];
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    std::byte* line = strip.data + first_line<T>(tile, group) * strip.line_stride;
    const Index stride = opaque(strip.line_stride);
    pace(static_cast<int>(reals / 2));
    Vector<T> square[lanes<T>];
#pragma GCC unroll 16
    for (int i = 0; i < lanes<T>; ++i) {
      square[i] = Gather ? hn::Mul(access.read(line + line_in<T>(i) * stride), splat(factor))
                         : load<T>(data + cells[lanes<T> - 1 - i]);
    }
    transpose<T>(square);
    if constexpr (Gather) {
      for_cells<lanes<T>>(data, cells, [&](int i, std::byte* cell) HWY_ATTR WEFT_INLINE_LAMBDA {
        store<T>(square[lanes<T> - 1 - i], cell);
      });
    } else {
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i, line = opaque(line + stride)) {
        access.write(square[lane_of<T>(i)], line);
      }
    }
  }
}

/// For any other lines without gaps.
template <class T, bool Gather>
void transfer_part_squares(const Tile& given_tile, const Strip& given_strip, T factor) {
  const Tile tile = given_tile;
  const Strip strip = given_strip;
  const Index reals = strip.count * strip.components;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    const Index top = std::max<Index>(first_line<T>(tile, group), 0);
    for (Index first = 0; first < reals; first += lanes<T>) {
      const Access<T, false> access(reals - first);
      std::byte* corner = strip.data + first * sizeof(T);
      Vector<T> square[lanes<T>];
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i) {
        const Index line = top + line_in<T>(i);
        square[i] = splat(T{0});
        if (Gather && line < tile.lines) square[i] = access.read(corner + line * strip.line_stride);
        if (!Gather && first + i < reals) square[i] = load<T>(data + strip.cells[first + i]);
      }
      transpose<T>(square);
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i) {
        const Index line = top + line_in<T>(i);
        if (!Gather && line < tile.lines)
          access.write(square[i], corner + line * strip.line_stride);
        if (Gather && first + i < reals) {
          store<T>(hn::Mul(square[i], splat(factor)), data + strip.cells[first + i]);
        }
      }
    }
  }
}

/// For one line, which every lane takes.
template <class T, bool Gather>
void transfer_line(const Tile& given_tile, const Strip& given_strip, T factor) {
  const Tile tile = given_tile;
  const Strip strip = given_strip;
  const Cell* cell = strip.cells;
  for (Index j = 0; j < strip.count; ++j) {
    T* real = reinterpret_cast<T*>(strip.data + j * strip.element_stride);
    for (const T* end = real + strip.components; real != end; ++real, ++cell) {
      if (Gather) store<T>(splat(*real * factor), tile.data + *cell);
      if (!Gather) *real = *reinterpret_cast<const T*>(tile.data + *cell);
    }
  }
}

/// For any strides.
template <class T, bool Gather>
void transfer_reals(const Tile& given_tile, const Strip& given_strip, T factor) {
  const Tile tile = given_tile;
  const Strip strip = given_strip;
  for (Index group = 0; group < tile.groups; ++group) {
    const Index first = std::max<Index>(first_line<T>(tile, group), 0);
    for (Index real = 0; real < strip.count * strip.components; ++real) {
      const Index part = real & (strip.components - 1);
      std::byte* row = strip.data + (real >> (strip.components - 1)) * strip.element_stride;
      T* cell = reinterpret_cast<T*>(tile.data + group * tile.group_bytes + strip.cells[real]);
      for (int lane = 0; lane < lanes<T>; ++lane) {
        const Index line = first + line_in<T>(lane);
        if (line < tile.lines) {
          T& element = reinterpret_cast<T*>(row + line * strip.line_stride)[part];
          (Gather ? cell[lane] : element) = Gather ? element * factor : cell[lane];
        } else if (Gather) {
          cell[lane] = 0;
        }
      }
    }
  }
}

template <class T, bool Gather>
void transfer(const Tile& tile, const Strip& strip, T factor, Lookahead& ahead) {
  // Other instruction sets would touch the memory beyond a mask.
  constexpr bool masks = !HWY_MEM_OPS_MIGHT_FAULT;
  const Index element_bytes = strip.components * Index{sizeof(T)};
  const bool full = tile.lines >= lanes<T>;
  const bool rows = strip.line_stride == element_bytes;
  const bool gapless = strip.element_stride == element_bytes;
  const bool complex = strip.components == 2;
  if (tile.lines == 1) {
    transfer_line<T, Gather>(tile, strip, factor);
  } else if (rows && full) {
    (complex ? transfer_rows<T, Gather, true, 2>
             : transfer_rows<T, Gather, true, 1>)(tile, strip, factor, ahead);
  } else if (rows && masks) {
    (complex ? transfer_rows<T, Gather, false, 2>
             : transfer_rows<T, Gather, false, 1>)(tile, strip, factor, ahead);
  } else if (gapless && full && strip.count * strip.components >= lanes<T>) {
    (factor == 1 ? transfer_squares<T, Gather, false>
                 : transfer_squares<T, Gather, Gather>)(tile, strip, factor, ahead);
  } else if (gapless && full && masks) {
    transfer_short_lines<T, Gather>(tile, strip, factor, ahead);
  } else if (gapless && masks) {
    transfer_part_squares<T, Gather>(tile, strip, factor);
  } else {
    transfer_reals<T, Gather>(tile, strip, factor);
  }
}

template <class T>
void gather(const Tile& tile, const Strip& strip, double scale, Lookahead& ahead) {
  transfer<T, true>(tile, strip, static_cast<T>(scale), ahead);
}

template <class T>
void scatter(const Tile& tile, const Strip& strip, Lookahead& ahead) {
  transfer<T, false>(tile, strip, 1, ahead);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
