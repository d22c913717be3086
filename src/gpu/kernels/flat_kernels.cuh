#pragma once

#include "ends.cuh"
#include "operations.cuh"
#include "walk.cuh"

// Kernels with one thread for each point of `Flat::Order`. They share no memory on chip.

namespace weft::device {

/// Operations alone.
template <class Flat>
__forceinline__ void map_points(const Arguments& arguments) {
  using Result = typename Flat::Destination::Value;
  Site site;
  if (!Flat::Order::find(blockIdx.x, blockDim.x, threadIdx.x, site)) return;
  const Coordinate first = site.at[0] * Flat::members;
  const GlobalLine<typename Flat::Source, 0> from{arguments, site};
  const GlobalLine<typename Flat::Destination, 0> to{arguments, site};
  const auto results_of = [&](Coordinate entry) {
    Fields<decltype(from.get(0)), Flat::in_fields> fields;
#pragma unroll
    for (int f = 0; f < Flat::in_fields; ++f) fields.values[f] = from.get(entry + f);
    return Flat::Middle::apply(arguments, site.with(0, entry), fields);
  };
  if constexpr (Flat::members > 1) {
    Result sum{};
#pragma unroll 8
    for (Coordinate entry = first; entry < first + Flat::members; ++entry) {
      sum = sum + as<Result>(to.operate(entry, results_of(entry).values[0]));
    }
    to.store(first, sum);
  } else {
    const auto results = results_of(first);
#pragma unroll
    for (int f = 0; f < Flat::out_fields; ++f) to.put(first + f, results.values[f]);
  }
}

/// Gathers the inputs of a complex FFT that a library does.
template <class Flat>
__forceinline__ void enter_points(const Arguments& arguments) {
  using T = typename Flat::First;
  Site site;
  if (!Flat::Order::find(blockIdx.x, blockDim.x, threadIdx.x, site)) return;
  const Coordinate m = site.at[Flat::axis];
  const GlobalLine<typename Flat::Source, Flat::axis> from{arguments, site};
  *locate<typename Flat::Destination>(arguments, site) =
      typename T::Kind{arguments}.enter(m, input_of<T>(from));
}

/// Scatters its results.
template <class Flat>
__forceinline__ void leave_points(const Arguments& arguments) {
  using T = typename Flat::First;
  const typename T::Kind kind{arguments};
  Site group;
  if (!Flat::Order::find(blockIdx.x, blockDim.x, threadIdx.x, group)) return;
  const Coordinate item = group.at[Flat::axis];
  for (int member = 0; member < Flat::members; ++member) {
    const Site site = group.with(0, group.at[0] * Flat::members + member);
    const auto take = [&](Coordinate m) {
      return *locate<typename Flat::Source>(arguments, site.with(Flat::axis, m));
    };
    const GlobalLine<typename Flat::Destination, Flat::axis> to{arguments, site};
    if constexpr (T::Kind::paired) {
      kind.leave(item, take(item), take(kind.partner(item)), output_of<T>(arguments, to));
    } else {
      kind.leave(item, take(item), output_of<T>(arguments, to));
    }
  }
}

/// Makes the planes of a half spectrum that are their own mirror images Hermitian, which is what
/// NumPy's inverse amounts to. `Flat::axis` is the halved one; `Flat::Periods` gives the length of
/// each transformed axis, and 0 for the others.
template <class Flat>
__forceinline__ void make_hermitian(const Arguments& arguments) {
  Site site;
  if (!Flat::Order::find(blockIdx.x, blockDim.x, threadIdx.x, site)) return;
  site.at[Flat::axis] *= Coordinate(Flat::Periods::at(Flat::axis) / 2);
  Site mirror = site;
#pragma unroll
  for (int axis = 0; axis < dimensions; ++axis) {
    const Coordinate period = Flat::Periods::at(axis);
    if (period > 0 && site.at[axis] > 0) mirror.at[axis] = period - site.at[axis];
  }
  Complex* mine = locate<typename Flat::Destination>(arguments, site);
  Complex* other = locate<typename Flat::Destination>(arguments, mirror);
  if (other < mine) return;
  const Complex mean = (*mine + conj(*other)) * Real(0.5);
  *other = conj(mean);
  *mine = mean;
}

}  // namespace weft::device
