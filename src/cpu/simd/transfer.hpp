// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_TRANSFER) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_TRANSFER
#undef WEFT_CPU_SIMD_TRANSFER
#else
#define WEFT_CPU_SIMD_TRANSFER
#endif

#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE int line_of(const Strip& strip, int lane) {
  return strip.paired ? line_in<T>(lane) : lane;
}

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

/// For lines that lie side by side.
template <class T, bool Gather>
void transfer_rows(const Tile tile, const Strip strip, T factor) {
  const Vector<T> scale = splat(factor);
  for (Index j = 0; j < strip.count; ++j) {
    std::byte* row = strip.data + j * strip.element_stride;
    std::byte* re = tile.data + strip.cells[j * strip.components];
    std::byte* im = tile.data + strip.cells[(j + 1) * strip.components - 1];
    for (Index group = 0; group < tile.groups; ++group) {
      std::byte* memory = row + first_line<T>(tile, group) * strip.line_stride;
      if (strip.components == 2) {
        if constexpr (Gather) {
          const Complex<T> value = scaled(load_elements<T>(memory), scale);
          store<T>(value.re, re);
          store<T>(value.im, im);
        } else {
          store_elements<T>({load<T>(re), load<T>(im)}, memory);
        }
      } else {
        Vector<T> value = Gather ? hn::Mul(load<T>(memory), scale) : load<T>(re);
        if (strip.paired) value = reorder<T, Gather>(value);
        store<T>(value, Gather ? re : memory);
      }
      re += tile.group_bytes;
      im += tile.group_bytes;
    }
  }
}

/// For lines without gaps, of at least a vector's length.
template <class T, bool Gather>
void transfer_squares(const Tile tile, const Strip strip, T factor) {
  const Vector<T> scale = splat(factor);
  const Index reals = strip.count * strip.components;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    std::byte* lines[lanes<T>];
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes<T>; ++lane) {
      const Index line = first_line<T>(tile, group) + line_of<T>(strip, lane);
      lines[lane] = strip.data + line * strip.line_stride;
    }
    for (Index start = 0; start < reals; start += lanes<T>) {
      const Index first = std::min(start, reals - lanes<T>);
      const Cell* cells = strip.cells + first;
      Vector<T> square[lanes<T>];
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i) {
        square[i] = Gather ? hn::Mul(load<T>(lines[i] + first * sizeof(T)), scale)
                           : load<T>(data + cells[i]);
      }
      transpose<T>(square);
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i) {
        store<T>(square[i], Gather ? data + cells[i] : lines[i] + first * sizeof(T));
      }
    }
  }
}

/// For any strides, and for fewer lines than lanes.
template <class T, bool Gather>
void transfer_reals(const Tile tile, const Strip strip, T factor) {
  for (Index group = 0; group < tile.groups; ++group) {
    const Index first = std::max<Index>(first_line<T>(tile, group), 0);
    for (Index real = 0; real < strip.count * strip.components; ++real) {
      const Index part = real & (strip.components - 1);
      std::byte* row = strip.data + (real >> (strip.components - 1)) * strip.element_stride;
      T* cell = reinterpret_cast<T*>(tile.data + group * tile.group_bytes + strip.cells[real]);
      for (int lane = 0; lane < lanes<T>; ++lane) {
        const Index line = first + line_of<T>(strip, lane);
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
void transfer(const Tile& tile, const Strip& strip, T factor) {
  const Index element_bytes = strip.components * Index{sizeof(T)};
  const bool full = tile.lines >= lanes<T>;
  if (full && strip.line_stride == element_bytes) {
    transfer_rows<T, Gather>(tile, strip, factor);
  } else if (full && strip.element_stride == element_bytes &&
             strip.count * strip.components >= lanes<T>) {
    transfer_squares<T, Gather>(tile, strip, factor);
  } else {
    transfer_reals<T, Gather>(tile, strip, factor);
  }
}

template <class T>
void gather(const Tile& tile, const Strip& strip, double scale) {
  transfer<T, true>(tile, strip, static_cast<T>(scale));
}

template <class T>
void scatter(const Tile& tile, const Strip& strip) {
  transfer<T, false>(tile, strip, 1);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
