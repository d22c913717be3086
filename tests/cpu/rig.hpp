#pragma once

#include <functional>
#include <random>
#include <vector>

#include "engine/engine.hpp"
#include "support/oracle.hpp"

namespace weft::test {

using detail::Piece;
using detail::Stage;
using detail::Transform;

/// Calls `visit` with each point of the box, in row-major order.
void for_each_point(const Box& box, const std::function<void(const Indices&)>& visit);

/// Runs `test` once on each instruction set that has kernels.
void on_every_target(const std::function<void()>& test);

/// Runs stages on pieces of one block of memory, which is otherwise full of NaN.
class Rig {
 public:
  explicit Rig(std::uint64_t seed = 1) : random_(seed) {}

  Engine engine = Engine::weft;
  Device device = Device::cpu;
  detail::RunnerSettings settings;
  /// If set, it takes the place of the engine's.
  std::function<std::unique_ptr<detail::Runner>(const Stage&)> make_runner;
  /// Of the latest run.
  int sweeps = 0;
  std::string description;

  Index below(Index bound) { return static_cast<Index>(random_() % bound); }

  /// `order` lists the axes from slowest to fastest, and is row-major by default.
  Piece dense(const Box& box, Element element, const Indices& order = {});
  /// With any order, padding and alignment.
  Piece scattered(const Box& box, Element element);
  /// Such pieces, which tile the box.
  std::vector<Piece> tiling(const Box& box, Element element, int cuts);

  std::byte* at(const Piece& piece, const Indices& point, Element element);
  /// The field's first value belongs to the lower corner of `box`.
  void write(const std::vector<Piece>& pieces, const Box& box, Element element, const Field& field);
  Field read(const std::vector<Piece>& pieces, const Box& box, Element element);

  /// Also checks that nothing but the destinations and the scratch changes.
  void run(const Stage& stage);
  /// Writes the sources, runs, and reads the destinations.
  Field run(const Stage& stage, const Field& input);

 private:
  Piece place(const Box& box, Element element, const Indices& order, bool loose);

  std::mt19937_64 random_;
  std::vector<std::byte> memory_;
};

/// A stage without pieces. It adds a step for each transform.
Stage transform_stage(const Box& box, ElementType type, const std::vector<Transform>& transforms);

/// At its full length.
Transform whole_transform(int axis, Kind kind, Direction direction, Index length);

/// The oracle's result, with the scale and twiddle factors. `box` is that of the field.
Field expected_of(const Field& field, const Box& box, const Transform& transform);

double relative_error(const Field& found, const Field& expected);

/// The documented bound for one axis: twice as much for a length with a large prime.
double error_bound(ElementType type, Index length);

}  // namespace weft::test
