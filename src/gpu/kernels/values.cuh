#pragma once

// The generated source defines `Real`, `Coordinate`, `dimensions` and `argument_words` first.
// Everything is compiled as device code, and no header of the toolkit is needed.

namespace weft {

struct Half {
  unsigned short bits;

  Half() = default;
  Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

struct Half2 {
  Half x, y;
};

struct Point {
  long long index[8];
  int dimensions;
  long long batch;
  long long offset;
};

}  // namespace weft

namespace weft::device {

using Index = long long;

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T x, y;
};
using Complex = Pair<Real>;

/// Bytes that are only carried, with the widest access that their size allows.
template <class Part, int count, int bytes = sizeof(Part) * count>
struct alignas(bytes % 16 == 0 ? 16 : bytes & -bytes) Bundle {
  Part parts[count];
};

template <class T>
struct Traits {
  using Part = T;
  static constexpr bool complex = false;
};
template <class T>
struct Traits<Pair<T>> {
  using Part = typename Traits<T>::Part;
  static constexpr bool complex = true;
};
template <class T, int count>
struct Traits<Bundle<T, count>> {
  using Part = T;
  static constexpr bool complex = false;
};

template <class To, class From>
__forceinline__ To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the callback's type has not the element's size");
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// Converts each component, and adds or drops an imaginary part.
template <class To, class From>
__forceinline__ To as(const From& from) {
  using Part = typename Traits<To>::Part;
  if constexpr (Traits<To>::complex && Traits<From>::complex) {
    return {Part(from.x), Part(from.y)};
  } else if constexpr (Traits<To>::complex) {
    return {Part(from), Part(0)};
  } else if constexpr (Traits<From>::complex) {
    return To(from.x);
  } else {
    return To(from);
  }
}

template <class T>
__forceinline__ Pair<T> operator+(Pair<T> a, Pair<T> b) {
  return {T(a.x + b.x), T(a.y + b.y)};
}
__forceinline__ Complex operator-(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }
__forceinline__ Complex operator-(Complex a) { return {-a.x, -a.y}; }
__forceinline__ Complex operator*(Complex a, Real b) { return {a.x * b, a.y * b}; }
__forceinline__ Complex operator*(Real a, Complex b) { return b * a; }
__forceinline__ Complex operator*(Complex a, Complex b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
__forceinline__ Complex conj(Complex a) { return {a.x, -a.y}; }
__forceinline__ Complex times_i(Complex a) { return {-a.y, a.x}; }

/// Part by part, since a choice between two addresses would take the values out of their registers.
__forceinline__ Complex pick(bool first, Complex a, Complex b) {
  return {first ? a.x : b.x, first ? a.y : b.y};
}

/// A root of the forward transform as the transform with this sign of the exponent needs it.
template <int sign>
__forceinline__ Complex oriented(Complex root) {
  return sign < 0 ? root : conj(root);
}

/// Reads a table that no kernel writes.
__forceinline__ Pair<float> fetch(const Pair<float>* entry) {
  return bit_cast<Pair<float>>(__ldg(reinterpret_cast<const float2*>(entry)));
}
__forceinline__ Pair<double> fetch(const Pair<double>* entry) {
  return bit_cast<Pair<double>>(__ldg(reinterpret_cast<const double2*>(entry)));
}
template <class T>
__forceinline__ T fetch(const T* entry) {
  return __ldg(entry);
}

/// Numbers known at compile time.
template <Index... values>
struct List {
  static constexpr int size = sizeof...(values);

  __forceinline__ static constexpr Index at(int position) {
    Index result = 0;
    int next = 0;
    ((result = next++ == position ? values : result), ...);
    return result;
  }

  /// How many of the ascending values are at most `value`.
  __forceinline__ static int rank(Coordinate value) {
    if constexpr (size <= 16) {
      return (0 + ... + (value >= Coordinate(values)));
    } else {
      static constexpr Coordinate sorted[] = {values...};
      int below = 0;
      for (int range = size + 1; range > 1; range -= range / 2) {
        if (value >= sorted[below + range / 2 - 1]) below += range / 2;
      }
      return below;
    }
  }
};

/// All that a kernel is told at run time. The generator knows what each word means. They are
/// declared as pointers, because the compiler then knows that those point to global memory.
struct Arguments {
  void* words[argument_words];

  template <class T>
  __forceinline__ T* pointer(int word) const {
    return static_cast<T*>(words[word]);
  }
  __forceinline__ Index integer(int word) const { return reinterpret_cast<Index>(words[word]); }
  __forceinline__ Real real(int word) const {
    return bit_cast<Bundle<Real, 8 / sizeof(Real)>>(integer(word)).parts[0];
  }
};

/// A point, counted from the lower corner of the kernel's box. Axis 0 is the batch.
struct Site {
  Coordinate at[dimensions];
  /// Where the line starts within its group, between two linked tiles.
  int link;

  __forceinline__ Site with(int axis, Coordinate index) const {
    Site site = *this;
    site.at[axis] = index;
    return site;
  }
};

/// A kernel may be launched while the one before it still runs. This waits for that one's results.
__forceinline__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

extern __shared__ __align__(16) unsigned char shared_memory[];

}  // namespace weft::device
