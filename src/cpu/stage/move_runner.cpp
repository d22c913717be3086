#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/kernels.hpp"
#include "cpu/memory/strided_copy.hpp"
#include "cpu/runners.hpp"
#include "cpu/stage/pass.hpp"
#include "cpu/stage/shapes.hpp"
#include "cpu/stage/threads.hpp"

namespace weft::detail::cpu {
namespace {

/// What a task copies at most.
constexpr Index slab_bytes = 64 << 10;
/// The same in a round, whose copies take turns.
constexpr Index turn_bytes = 4 << 10;
/// Each side of a square that is transposed at once.
constexpr Index square_side_bytes = 256;
constexpr Index square_bytes = 16 << 10;

/// A move between two single arrays, as tasks that each copy part of a plane.
struct Copy {
  Piece from;
  Piece to;
  /// The first is the destination's fastest, and the second the source's if that differs.
  std::vector<CopyLoop> loops;
  /// What a task takes of the first two.
  std::array<Index, 2> shares{};
  bool transposes = false;
  Index first_task = 0;

  Index steps(std::size_t loop) const {
    return ceil_div(loops[loop].count, loop < 2 ? shares[loop] : 1);
  }
};

Copy make_copy(const Piece& from, const Piece& to, Index bytes, bool round) {
  Copy copy{from, to};
  std::vector<CopyLoop>& loops = copy.loops;
  for (const Index axis : fastest_first(to)) {
    const CopyLoop loop{to.box.extent(axis), from.strides[axis] * bytes, to.strides[axis] * bytes};
    if (loop.count == 1) continue;
    if (!loops.empty() && loop.from_stride == loops.back().from_stride * loops.back().count &&
        loop.to_stride == loops.back().to_stride * loops.back().count) {
      loops.back().count *= loop.count;
    } else {
      loops.push_back(loop);
    }
  }
  const auto fastest = std::min_element(loops.begin(), loops.end(), [](auto& a, auto& b) {
    return std::abs(a.from_stride) < std::abs(b.from_stride);
  });
  copy.transposes = fastest != loops.begin();
  if (copy.transposes) std::rotate(loops.begin() + 1, fastest, fastest + 1);
  if (loops.size() < 2) loops.resize(2);
  const Index elements =
      std::max<Index>((round && !copy.transposes ? turn_bytes : slab_bytes) / bytes, 1);
  const Index widest = copy.transposes ? ceil_div(square_side_bytes, bytes) : elements;
  copy.shares[0] = std::min(loops[0].count, widest);
  copy.shares[1] = std::max<Index>(elements / copy.shares[0], 1);
  return copy;
}

Piece batch_entry(Piece piece, Index entry, Index bytes) {
  if (piece.first_array >= 0) {
    piece.first_array += entry;
  } else {
    piece.offset += entry * piece.strides[0] * bytes;
  }
  piece.box.lower[0] += entry;
  piece.box.upper[0] = piece.box.lower[0] + 1;
  return piece;
}

class MoveRunner final : public Runner {
 public:
  MoveRunner(const Stage& stage, const RunnerSettings& settings)
      : kernels_(kernels_for(ElementType::float32)),
        element_bytes_(static_cast<Index>(stage.element.bytes)),
        add_(stage.add),
        round_(stage.round),
        copy_plane_(plane_copy(stage.element, stage.add)),
        threads_(settings.threads) {
    for (const Move& move : stage.moves) {
      if (move.from.box.empty()) continue;
      bytes_ += move.from.box.count() * element_bytes_;
      if (move.from.first_array < 0 && move.to.first_array < 0) {
        append(move.from, move.to);
        continue;
      }
      for (Index entry = 0; entry < move.from.box.extent(0); ++entry) {
        append(batch_entry(move.from, entry, element_bytes_),
               batch_entry(move.to, entry, element_bytes_));
      }
    }
    start_threads(threads_for(bytes_, threads_), threads_);
    stream_ = !add_ && (round_ || bytes_ >= shapes_of(settings.variant).stream_bytes);
    if (round_) interleave();
  }

  void run(const Addresses& addresses) override {
    if (!add_) {
      return for_each_task(threads_for(bytes_, threads_), tasks_, [&](Index turn, int) {
        const Index task = order_.empty() ? turn : order_[turn];
        const auto after = std::ranges::upper_bound(copies_, task, {}, &Copy::first_task);
        run_task(addresses, after[-1], task - after[-1].first_task);
      });
    }
    // Sums may overlap, so each ends before the next starts.
    for (const Copy& copy : copies_) {
      for_each_task(threads_for(copy.to.box.count() * element_bytes_, threads_),
                    end_of(copy) - copy.first_task,
                    [&](Index task, int) { run_task(addresses, copy, task); });
    }
  }

  std::size_t scratch_bytes() const override { return 0; }

  std::string describe() const override {
    return concat(add_ ? "adds " : "copies ", copies_.size(),
                  copies_.size() == 1 ? " box" : " boxes");
  }

 private:
  void append(const Piece& from, const Piece& to) {
    Copy& copy = copies_.emplace_back(make_copy(from, to, element_bytes_, round_));
    copy.first_task = tasks_;
    Index count = 1;
    for (std::size_t loop = 0; loop < copy.loops.size(); ++loop) count *= copy.steps(loop);
    tasks_ += count;
  }

  /// Lets all copies advance together, so that the loads of one overlap the stores of another.
  void interleave() {
    std::vector<double> progress;
    for (const Copy& copy : copies_) {
      const Index count = end_of(copy) - copy.first_task;
      for (Index task = 0; task < count; ++task) {
        order_.push_back(copy.first_task + task);
        progress.push_back(static_cast<double>(task) / static_cast<double>(count));
      }
    }
    std::ranges::stable_sort(order_, {}, [&](Index task) { return progress[task]; });
  }

  Index end_of(const Copy& copy) const {
    return &copy == &copies_.back() ? tasks_ : (&copy + 1)->first_task;
  }

  void run_task(const Addresses& addresses, const Copy& copy, Index task) const {
    Plane plane{addresses.locate(copy.from), addresses.locate(copy.to), element_bytes_,
                copy.loops[0], copy.loops[1]};
    for (std::size_t loop = 0; loop < copy.loops.size(); ++loop) {
      Index first = task % copy.steps(loop);
      task /= copy.steps(loop);
      if (loop < 2) {
        first *= copy.shares[loop];
        Index& count = (loop == 0 ? plane.inner : plane.outer).count;
        count = std::min(copy.shares[loop], count - first);
      }
      plane.from += first * copy.loops[loop].from_stride;
      plane.to += first * copy.loops[loop].to_stride;
    }
    const Index row_bytes = plane.inner.count * element_bytes_;
    if (stream_ && copy.transposes && plane.inner.to_stride == element_bytes_ &&
        row_bytes >= 2 * cache_line && row_bytes <= square_bytes) {
      return stream_transposed(plane);
    }
    if (!stream_ || row_bytes < 8 * cache_line || plane.inner.from_stride != element_bytes_ ||
        plane.inner.to_stride != element_bytes_) {
      return copy_plane_(plane);
    }
    for (Index row = 0; row < plane.outer.count; ++row) {
      kernels_.stream_bytes(plane.to + row * plane.outer.to_stride,
                            plane.from + row * plane.outer.from_stride, row_bytes);
    }
  }

  /// Through a square in the L1 cache, so that main memory is read and written along its rows.
  void stream_transposed(const Plane& plane) const {
    alignas(cache_line) std::array<std::byte, square_bytes> square;
    const Index row_bytes = plane.inner.count * element_bytes_;
    const Index most_rows = std::min(plane.inner.count, square_bytes / row_bytes);
    for (Index first = 0; first < plane.outer.count; first += most_rows) {
      const Index rows = std::min(most_rows, plane.outer.count - first);
      copy_plane_({plane.from + first * plane.outer.from_stride,
                   square.data(),
                   element_bytes_,
                   {rows, plane.outer.from_stride, row_bytes},
                   {plane.inner.count, plane.inner.from_stride, element_bytes_}});
      for (Index row = 0; row < rows; ++row) {
        kernels_.stream_bytes(plane.to + (first + row) * plane.outer.to_stride,
                              square.data() + row * row_bytes, row_bytes);
      }
    }
  }

  const Kernels& kernels_;
  Index element_bytes_;
  bool add_;
  bool round_;
  PlaneCopy copy_plane_;
  int threads_;
  std::vector<Copy> copies_;
  Index tasks_ = 0;
  Index bytes_ = 0;
  bool stream_ = false;
  /// The tasks in the order to run them, if that is not their own.
  std::vector<Index> order_;
};

}  // namespace

std::unique_ptr<Runner> make_move_runner(const Stage& stage, const RunnerSettings& settings) {
  return std::make_unique<MoveRunner>(stage, settings);
}

}  // namespace weft::detail::cpu
