#include "cpu/rig.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstring>
#include <numbers>
#include <set>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"
#include "cpu/memory/reals.hpp"
#include "weft/memory.hpp"

namespace weft::test {
namespace {

constexpr std::byte not_a_number{0xff};

/// Calls `visit(address, position)` for each element, with its row-major position in `box`.
template <class Visit>
void walk(std::byte* memory, const Piece& piece, const Box& box, Element element, Visit visit) {
  const int last = box.dimensions() - 1;
  Box rows = piece.box;
  rows.upper[last] = rows.lower[last] + 1;
  for_each_point(rows, [&](const Indices& point) {
    Index offset = 0;
    Index position = 0;
    for (int axis = 0; axis <= last; ++axis) {
      offset += (point[axis] - piece.box.lower[axis]) * piece.strides[axis];
      position = position * box.extent(axis) + point[axis] - box.lower[axis];
    }
    for (Index i = 0; i < piece.box.extent(last); ++i, offset += piece.strides[last]) {
      visit(memory + piece.offset + offset * element.bytes, position + i);
    }
  });
}

}  // namespace

void for_each_point(const Box& box, const std::function<void(const Indices&)>& visit) {
  Indices point = box.lower;
  for (int axis = box.empty() ? -1 : 0; axis >= 0;) {
    visit(point);
    for (axis = point.size() - 1; axis >= 0 && ++point[axis] == box.upper[axis]; --axis) {
      point[axis] = box.lower[axis];
    }
  }
}

void on_every_target(const std::function<void()>& test) {
  static const std::int64_t supported = hwy::SupportedTargets();
  std::set<std::string> seen;
  for (std::int64_t rest = supported; rest != 0; rest &= rest - 1) {
    hwy::SetSupportedTargetsForTest(rest);
    const std::string target = detail::cpu::kernels_for(ElementType::float32).target;
    SCOPED_TRACE(target);
    if (seen.insert(target).second) test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

Piece Rig::place(const Box& box, Element element, const Indices& order, bool loose) {
  Piece piece{.box = box, .strides = box.extents()};
  Index size = loose && below(8) == 0 ? 2 : 1;
  for (int level = box.dimensions() - 1; level >= 0; --level) {
    const Index axis = order.empty() ? level : order[level];
    piece.strides[axis] = size;
    size = size * box.extent(axis) + (loose && below(3) == 0 ? below(4) : 0);
  }
  piece.offset = (std::ssize(memory_) / 64 + 1) * 64 + (loose ? 8 * below(8) : 0);
  memory_.resize(piece.offset + size * element.bytes + 64, not_a_number);
  return piece;
}

Piece Rig::dense(const Box& box, Element element, const Indices& order) {
  return place(box, element, order, false);
}

Piece Rig::scattered(const Box& box, Element element) {
  Indices order;
  for (int axis = 0; axis < box.dimensions(); ++axis) order.push_back(axis);
  if (below(2) == 0) std::shuffle(order.begin(), order.end(), random_);
  return place(box, element, order, true);
}

std::vector<Piece> Rig::tiling(const Box& box, Element element, int cuts) {
  std::vector<Box> boxes{box};
  for (int cut = 0; cut < cuts; ++cut) {
    Box& lower = boxes[below(std::ssize(boxes))];
    const Index axis = below(box.dimensions());
    if (lower.extent(axis) < 2) continue;
    Box upper = lower;
    lower.upper[axis] = upper.lower[axis] = lower.lower[axis] + 1 + below(lower.extent(axis) - 1);
    boxes.push_back(upper);
  }
  std::vector<Piece> pieces;
  pieces.reserve(boxes.size());
  for (const Box& part : boxes) pieces.push_back(scattered(part, element));
  return pieces;
}

std::byte* Rig::at(const Piece& piece, const Indices& point, Element element) {
  return memory_.data() + piece.offset +
         Layout{piece.box, piece.strides}.offset(point) * element.bytes;
}

void Rig::write(const std::vector<Piece>& pieces, const Box& box, Element element,
                const Field& field) {
  detail::cpu::with_real(real_type(element.type), [&]<class T>(T) {
    for (const Piece& piece : pieces) {
      walk(memory_.data(), piece, box, element, [&](std::byte* address, Index position) {
        const std::complex<T> value(field.values[position]);
        std::memcpy(address, &value, element.bytes);
      });
    }
  });
}

Field Rig::read(const std::vector<Piece>& pieces, const Box& box, Element element) {
  Field field{box.extents(), std::vector<Exact>(box.count())};
  detail::cpu::with_real(real_type(element.type), [&]<class T>(T) {
    for (const Piece& piece : pieces) {
      walk(memory_.data(), piece, box, element, [&](const std::byte* address, Index position) {
        T parts[2] = {};
        std::memcpy(parts, address, element.bytes);
        field.values[position] = {parts[0], parts[1]};
      });
    }
  });
  return field;
}

void Rig::run(const Stage& stage) {
  const auto entry = std::ranges::find_if(detail::engines(), [&](const detail::EngineEntry& e) {
    return e.name == engine && e.device == device;
  });
  const auto runner = make_runner ? make_runner(stage) : entry->make_runner(stage, settings);
  const Index memory_bytes = std::ssize(memory_);
  const Index scratch_at = (memory_bytes / 256 + 1) * 256;
  const auto scratch_bytes = static_cast<Index>(runner->scratch_bytes());
  std::vector<std::byte> block(256 + scratch_at + scratch_bytes + 256, not_a_number);
  std::byte* base = block.data() + -reinterpret_cast<std::uintptr_t>(block.data()) % 256;
  std::memcpy(base, memory_.data(), memory_bytes);
  const int rank = 0;
  const std::size_t bytes = block.size() - 256;
  const auto on_gpu = allocate(device == Device::gpu ? bytes : 0, device);
  std::byte* used = on_gpu ? static_cast<std::byte*>(on_gpu.get()) : base;
  if (on_gpu) copy_bytes(used, base, bytes);
  runner->run({.ranks = {&rank, 1}, .workspaces = {&used, 1}, .scratch = used + scratch_at});
  if (on_gpu) copy_bytes(base, used, bytes);
  sweeps = runner->sweeps();
  description = runner->describe();

  const Element element = stage.steps.empty() ? stage.element : stage.steps.back().element;
  std::vector<Piece> written = stage.destinations;
  for (const detail::Move& move : stage.moves) written.push_back(move.to);
  for (const Piece& piece : written) {
    walk(base, piece, piece.box, element, [&](const std::byte* address, Index) {
      std::memcpy(&memory_[address - base], address, element.bytes);
    });
  }
  EXPECT_EQ(std::memcmp(base, memory_.data(), memory_bytes), 0) << "it wrote outside its pieces";
  EXPECT_EQ(std::count(base + scratch_at + scratch_bytes, base + scratch_at + scratch_bytes + 256,
                       not_a_number),
            256)
      << "it wrote beyond its scratch";
}

Field Rig::run(const Stage& stage, const Field& input) {
  write(stage.sources, stage.box, stage.element, input);
  run(stage);
  return read(stage.destinations, stage.steps.back().box, stage.steps.back().element);
}

Stage transform_stage(const Box& box, ElementType type, const std::vector<Transform>& transforms) {
  Stage stage{.precision = real_type(type), .box = box, .element = type};
  Box result = box;
  for (const Transform& transform : transforms) {
    const bool forward = transform.direction == Direction::forward;
    const bool halved = transform.kind == Kind::rfft;
    const Index modes = halved ? transform.modes / 2 + 1 : transform.modes;
    result.upper[transform.axis] = forward ? modes : transform.samples;
    if (halved) type = forward ? complex_type(type) : real_type(type);
    stage.steps.push_back({transform, result, type});
  }
  return stage;
}

Transform whole_transform(int axis, Kind kind, Direction direction, Index length) {
  return {axis, kind, direction, length, length, length};
}

Field expected_of(const Field& field, const Box& box, const Transform& transform) {
  Field result = transform_axis(
      field, transform.axis, {transform.kind, transform.length, transform.samples, transform.modes},
      transform.direction, transform.orthogonal ? Norm::ortho : Norm::none);
  long double scale = transform.scale;
  if (transform.orthogonal) {
    const Index shift = transform.kind == Kind::dct1 ? -1 : transform.kind == Kind::dst1 ? 1 : 0;
    scale *= std::sqrt((detail::is_packed_fourier(transform.kind) ? 1.0L : 2.0L) *
                       (transform.length + shift));
  }
  for (Exact& value : result.values) value *= scale;
  if (transform.twiddle_axis < 0) return result;
  const long double turn =
      (transform.direction == Direction::forward ? -2 : 2) * std::numbers::pi_v<long double>;
  for_each_point(Box::of_shape(result.shape), [&](const Indices& point) {
    const Index j = box.lower[transform.twiddle_axis] + point[transform.twiddle_axis];
    const Index step = j * point[transform.axis] % transform.twiddle_length;
    result[point] *= std::polar(1.0L, turn * step / transform.twiddle_length);
  });
  return result;
}

double relative_error(const Field& found, const Field& expected) {
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    error += std::norm(found.values[i] - expected.values[i]);
    size += std::norm(expected.values[i]);
  }
  return static_cast<double>(std::sqrt(size > 0 ? error / size : error));
}

double error_bound(ElementType type, Index length) {
  const double bound = real_type(type) == ElementType::float32 ? 5e-7 : 1e-15;
  return detail::is_smooth(length) ? bound : 2 * bound;
}

}  // namespace weft::test
