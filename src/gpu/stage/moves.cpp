#include "gpu/stage/moves.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "base/arithmetic.hpp"
#include "gpu/codegen/kernel_spec.hpp"
#include "gpu/kernels/move_table.cuh"

namespace weft::detail {
namespace {

using device::move_tile_bits;
using device::MoveAxis;
using device::MoveRecord;

constexpr int move_words = 2 + 2 * device::moves_per_launch;

/// Separate arrays share no stride, so each batch entry becomes a move of its own.
std::vector<Move> plain_moves(const Stage& stage) {
  std::vector<Move> moves;
  for (const Move& move : stage.moves) {
    if (move.from.box.empty()) continue;
    const bool separate = move.from.first_array >= 0 || move.to.first_array >= 0;
    for (Index entry = 0; entry < (separate ? move.from.box.extent(0) : 1); ++entry) {
      moves.push_back(move);
      if (!separate) continue;
      for (Piece* piece : {&moves.back().from, &moves.back().to}) {
        piece->box.lower[0] += entry;
        piece->box.upper[0] = piece->box.lower[0] + 1;
        piece->offset += entry * piece->strides[0] * static_cast<Index>(stage.element.bytes);
        if (piece->first_array >= 0) piece->first_array += entry;
      }
    }
  }
  return moves;
}

/// In bytes, from the destination's fastest axis. The first is the run that is contiguous in both.
std::vector<MoveAxis> merged_axes(const Move& move, Index element_bytes) {
  std::vector<MoveAxis> axes;
  for (int axis = 0; axis < move.from.box.dimensions(); ++axis) {
    if (move.from.box.extent(axis) == 1) continue;
    axes.push_back({move.from.box.extent(axis), move.from.strides[axis] * element_bytes,
                    move.to.strides[axis] * element_bytes});
  }
  std::ranges::sort(axes, {}, &MoveAxis::to_stride);
  std::vector<MoveAxis> merged{{element_bytes, 1, 1}};
  for (const MoveAxis& axis : axes) {
    MoveAxis& last = merged.back();
    if (axis.from_stride == last.extent * last.from_stride &&
        axis.to_stride == last.extent * last.to_stride) {
      last.extent *= axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

Index widest_unit(const std::vector<Move>& moves, Index element_bytes) {
  Index unit = 16;
  for (const Move& move : moves) {
    const std::vector<MoveAxis> axes = merged_axes(move, element_bytes);
    unit = std::gcd(unit, axes[0].extent);
    for (const MoveAxis& axis : std::span(axes).subspan(1)) {
      unit = std::gcd(unit, std::gcd(axis.from_stride, axis.to_stride));
    }
  }
  return unit;
}

MoveRecord record_of(std::vector<MoveAxis> axes, Index unit) {
  axes[0] = {axes[0].extent / unit, unit, unit};
  if (axes[0].extent == 1) axes.erase(axes.begin());
  if (axes.size() < 2) axes.resize(2, {1, 0, 0});
  const auto fastest = std::ranges::min_element(axes, {}, [](const MoveAxis& axis) {
    return std::pair(axis.from_stride == 0, axis.from_stride);
  });
  const bool transposes = fastest != axes.begin();
  if (transposes) std::rotate(axes.begin() + 1, fastest, fastest + 1);
  const auto bits = [&](int axis) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(axes[axis].extent - 1)));
  };
  const int least_height = transposes ? std::min(bits(1), move_tile_bits / 2) : 0;
  MoveRecord record{0,
                    static_cast<int>(axes.size()),
                    std::min(bits(0), move_tile_bits - least_height),
                    transposes ? 1 : 0,
                    {}};
  std::ranges::transform(axes, record.axes, [&](const MoveAxis& axis) {
    return MoveAxis{axis.extent, axis.from_stride / unit, axis.to_stride / unit};
  });
  return record;
}

Index tiles_of(const MoveRecord& record) {
  Index tiles = ceil_div(record.axes[0].extent, Index{1} << record.width_bits) *
                ceil_div(record.axes[1].extent, Index{1} << (move_tile_bits - record.width_bits));
  for (int axis = 2; axis < record.axis_count; ++axis) tiles *= record.axes[axis].extent;
  return tiles;
}

/// For each move, the launch that it may run in: a later one than any earlier move that adds to
/// some of the same elements.
std::vector<int> waves_of(const std::vector<Move>& moves, bool add) {
  std::vector<int> waves(moves.size());
  for (std::size_t later = 0; add && later < moves.size(); ++later) {
    const Piece& mine = moves[later].to;
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const Piece& other = moves[earlier].to;
      if (waves[earlier] >= waves[later] && other.space == mine.space &&
          !intersect(other.box, mine.box).empty()) {
        waves[later] = waves[earlier] + 1;
      }
    }
  }
  return waves;
}

class MoveRunner : public Runner {
 public:
  explicit MoveRunner(const Stage& stage) {
    const auto element_bytes = static_cast<Index>(stage.element.bytes);
    const std::vector<Move> moves = plain_moves(stage);
    unit_ = widest_unit(moves, element_bytes);
    const std::vector<int> waves = waves_of(moves, stage.add);
    std::vector<std::size_t> order(moves.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t number) { return waves[number]; });

    std::vector<MoveRecord> records;
    int wave = -1;
    for (const std::size_t number : order) {
      if (waves[number] != wave || batches_.back().moves.size() == device::moves_per_launch) {
        batches_.push_back({{0, device::move_threads(unit_)}, {}});
      }
      wave = waves[number];
      Launch& launch = batches_.back().launch;
      MoveRecord record = record_of(merged_axes(moves[number], element_bytes), unit_);
      record.first_block = static_cast<unsigned>(launch.blocks);
      launch.blocks += tiles_of(record);
      // Each row of a tile is one unit longer, and a row holds at least two.
      if (record.transposes != 0) launch.shared_bytes = (3 * unit_ / 2 + 1) << move_tile_bits;
      records.push_back(record);
      batches_.back().moves.push_back(moves[number]);
    }
    kernel_ = Kernel::of(move_source(stage.element, unit_, stage.add));
    records_ = upload(std::as_bytes(std::span(records)));
  }

  void run(const Addresses& addresses) override {
    const auto* records = static_cast<const MoveRecord*>(records_.get());
    for (const Batch& batch : batches_) {
      std::array<Index, move_words> words{word_of(records), std::ssize(batch.moves)};
      int word = 2;
      for (const Move& move : batch.moves) {
        words[word++] = word_of(addresses.locate(move.from));
        words[word++] = word_of(addresses.locate(move.to));
      }
      kernel_->launch(batch.launch, words, addresses.stream);
      records += batch.moves.size();
    }
  }

  void list_preparations(Preparations& preparations) const override {
    add_loading(kernel_, preparations);
  }
  std::size_t scratch_bytes() const override { return 0; }

  std::string describe() const override {
    return concat(batches_.size(), batches_.size() == 1 ? " launch" : " launches",
                  " of the move kernel, ", unit_, " bytes at a time");
  }

 private:
  struct Batch {
    Launch launch;
    std::vector<Move> moves;
  };

  Index unit_ = 1;
  std::vector<Batch> batches_;
  std::shared_ptr<const Kernel> kernel_;
  std::shared_ptr<void> records_;
};

}  // namespace

KernelSource move_source(Element element, Index unit_bytes, bool add) {
  // A pointer that is not aligned to the unit is accessed by parts.
  const ElementType part =
      element.type == ElementType::opaque || size_of(real_type(element.type)) < 4
          ? ElementType::uint8
          : real_type(element.type);
  KernelBuilder builder(ElementType::float32);
  builder.spec().words.resize(move_words);
  const int threads = builder.spec().launch.threads = device::move_threads(unit_bytes);
  const std::string body =
      concat("run_moves<Bundle<", device_type(part), ", ",
             unit_bytes / static_cast<Index>(size_of(part)), ">, ", add, ">(arguments)");
  return builder.finish("move_kernel.cuh", body, {1}, 1024 / threads).source;
}

std::unique_ptr<Runner> make_move_runner(const Stage& stage) {
  return std::make_unique<MoveRunner>(stage);
}

}  // namespace weft::detail
