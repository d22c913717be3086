// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_TRANSFER) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_TRANSFER
#undef WEFT_CPU_SIMD_TRANSFER
#else
#define WEFT_CPU_SIMD_TRANSFER
#endif

#include <cstring>

#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE int line_in(const Strip& strip, int lane) {
  return strip.paired ? line_of_lane(lane, lanes<T>) : lane;
}

/// Moves real values into the order of `line_of_lane`, or out of it.
template <class T, bool Gather>
HWY_INLINE Vector<T> reorder(Vector<T> value) {
  hwy::MakeSigned<T> sources[lanes<T>];
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes<T>; ++lane) {
    const int line = line_of_lane(lane, lanes<T>);
    sources[Gather ? lane : line] = Gather ? line : lane;
  }
  return hn::TableLookupLanes(value, hn::SetTableIndices(Tag<T>(), sources));
}

/// For lines that lie side by side.
template <class T, bool Gather>
void transfer_rows(const Tile tile, const Strip strip, StoreMode mode) {
  const Vector<T> scale = splat(static_cast<T>(mode.scale));
  const std::uintptr_t mask = stream_mask(mode, strip.components * vector_bytes<T>);
  for (Index j = 0; j < strip.count; ++j) {
    std::byte* row = strip.data + j * strip.element_stride;
    std::byte* re = tile.data + strip.cells[j * strip.components];
    std::byte* im = tile.data + strip.cells[(j + 1) * strip.components - 1];
    for (Index group = 0; group < tile.groups; ++group) {
      std::byte* memory = row + first_line<T>(tile, group) * strip.line_stride;
      if (strip.components == 2) {
        if constexpr (Gather) {
          const Complex<T> value = load_elements<T>(memory);
          store<T>(value.re, re);
          store<T>(value.im, im);
        } else {
          store_elements(scaled<T>({load<T>(re), load<T>(im)}, scale), memory, mask);
        }
      } else {
        Vector<T> value = Gather ? load<T>(memory) : hn::Mul(load<T>(re), scale);
        if (strip.paired) value = reorder<T, Gather>(value);
        if (!Gather && streams(memory, mask)) {
          stream<T>(value, memory);
        } else {
          store<T>(value, Gather ? re : memory);
        }
      }
      re += tile.group_bytes;
      im += tile.group_bytes;
    }
  }
}

/// For lines without gaps, of at least a vector's length.
template <class T, bool Gather>
void transfer_squares(const Tile tile, const Strip strip, StoreMode mode) {
  const Vector<T> scale = splat(static_cast<T>(mode.scale));
  const Index reals = strip.count * strip.components;
  for (Index group = 0; group < tile.groups; ++group) {
    std::byte* data = tile.data + group * tile.group_bytes;
    std::byte* lines[lanes<T>];
#pragma GCC unroll 16
    for (int lane = 0; lane < lanes<T>; ++lane) {
      const Index line = first_line<T>(tile, group) + line_in<T>(strip, lane);
      lines[lane] = strip.data + line * strip.line_stride;
    }
    for (Index start = 0; start < reals; start += lanes<T>) {
      const Index first = std::min(start, reals - lanes<T>);
      const Cell* cells = strip.cells + first;
      Vector<T> square[lanes<T>];
#pragma GCC unroll 16
      for (int i = 0; i < lanes<T>; ++i) {
        square[i] = Gather ? load<T>(lines[i] + first * sizeof(T))
                           : hn::Mul(load<T>(data + cells[i]), scale);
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
void transfer_reals(const Tile tile, const Strip strip, StoreMode mode) {
  const T scale = static_cast<T>(mode.scale);
  for (Index group = 0; group < tile.groups; ++group) {
    const Index first = std::max<Index>(first_line<T>(tile, group), 0);
    for (Index real = 0; real < strip.count * strip.components; ++real) {
      const Index part = real & (strip.components - 1);
      std::byte* row = strip.data + (real >> (strip.components - 1)) * strip.element_stride;
      T* cell = reinterpret_cast<T*>(tile.data + group * tile.group_bytes + strip.cells[real]);
      for (int lane = 0; lane < lanes<T>; ++lane) {
        const Index line = first + line_in<T>(strip, lane);
        if (line < tile.lines) {
          T& element = reinterpret_cast<T*>(row + line * strip.line_stride)[part];
          (Gather ? cell[lane] : element) = Gather ? element : cell[lane] * scale;
        } else if (Gather) {
          cell[lane] = 0;
        }
      }
    }
  }
}

template <class T, bool Gather>
void transfer(const Tile& tile, const Strip& strip, StoreMode mode) {
  const Index element_bytes = strip.components * Index{sizeof(T)};
  const bool full = tile.lines >= lanes<T>;
  if (full && strip.line_stride == element_bytes) {
    transfer_rows<T, Gather>(tile, strip, mode);
  } else if (full && strip.element_stride == element_bytes &&
             strip.count * strip.components >= lanes<T>) {
    transfer_squares<T, Gather>(tile, strip, mode);
  } else {
    transfer_reals<T, Gather>(tile, strip, mode);
  }
}

template <class T>
void gather(const Tile& tile, const Strip& strip) {
  transfer<T, true>(tile, strip, {});
}

inline void stream_bytes(std::byte* to, const std::byte* from, Index bytes) {
  const auto to_boundary = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line);
  Index done = lanes<float> == 1 ? bytes : std::min(bytes, to_boundary);
  std::memcpy(to, from, done);
  for (const Index end = bytes - (bytes - done) % cache_line; done < end;
       done += vector_bytes<float>) {
    stream<float>(load<float>(from + done), to + done);
  }
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
