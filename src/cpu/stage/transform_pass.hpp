#pragma once

#include "cpu/lines/line_method.hpp"
#include "cpu/stage/pass.hpp"

namespace weft::detail::cpu {

/// Walks the lines of a block in bundles, and hands those to a `LineMethod`.
class TransformPass final : public Pass {
 public:
  /// `block_extents` are those of the largest block. It fills in what `use` says of the lines.
  TransformPass(LineUse use, Side input, Side output, const Indices& block_extents,
                MethodMaker make_method);

  void run(const Block& block, const Box& part, const Worker& worker) const override;
  Index work_bytes(int threads) const override {
    return segment_bytes_ + method_->work_bytes(threads);
  }
  bool threaded() const override { return method_->threaded(); }
  Index legs() const override {
    return static_cast<Index>(method_->legs() * static_cast<double>(block_lines_));
  }
  int sweeps() const override { return method_->sweeps(); }
  std::string describe() const override;

 private:
  /// One piece's share of the lines of a region.
  struct Strand {
    const Side* side;
    const Piece* piece;
    /// In bytes, with one more axis for the two parts of a complex element.
    Indices strides;
    /// From each tile of its lines to the next.
    Index tile_stride = 0;

    /// The axis after all of `strides` is that of the tiles.
    Index stride(int axis) const { return axis < strides.size() ? strides[axis] : tile_stride; }
  };

  /// Nested loops over lines, innermost first. The first runs through a bundle.
  struct Loops {
    /// Each loop may stand for several axes, and has the strides of this one.
    std::array<int, Indices::capacity + 1> axes{};
    std::array<Index, Indices::capacity + 1> extents{};
    int count = 0;
    /// The loops from the first on along which all segments of a side keep their distances.
    int inputs_alike = 1;
    int outputs_alike = 1;
  };

  struct Lines {
    Box box;
    /// Those of the input, then those of the output.
    std::vector<Strand> strands;
    std::size_t inputs;
    /// The axes to loop over, fastest first.
    Indices axes;
    /// Each batch entry has an address of its own.
    bool separate;
    /// If not 0, the box is several regions of this extent along the last axis, which differ only
    /// in where they lie: the tiles of a workspace in tile order. The pieces are those of the
    /// first.
    Index tile_width = 0;
    /// The extents of most blocks, and the loops for those.
    Indices usual_extents{};
    Loops usual_loops{};
  };

  Lines make_lines(const Region& region) const;
  bool join_tiles(Lines& lines, const Lines& next) const;
  void note_strides(LineUse& use, const Lines& lines) const;
  Loops make_loops(const Lines& lines, const Box& box, Index tiles) const;
  Loops choose_bundles(const Lines& lines, const Box& box) const;
  double bundle_cost(const Lines& lines, int axis, Index extent) const;
  void run_tiles(const Block& block, const Lines& lines, Box box, const Worker& worker) const;
  /// `box` lies in the first tile, and stands for the same part of `tiles` tiles from `first` on.
  void run_box(const Block& block, const Lines& lines, const Box& box, Index first, Index tiles,
               const Worker& worker) const;
  void run_loops(const Block& block, const Lines& lines, const Box& box, const Loops& loops,
                 Index first, const Worker& worker) const;

  Transform transform_;
  Side input_;
  Side output_;
  /// A cosine or sine transform of complex data is two real ones.
  bool split_;
  int lanes_;
  Index block_lines_ = 1;
  std::vector<Lines> regions_;
  Index segment_bytes_ = 0;
  std::shared_ptr<const LineMethod> method_;
};

}  // namespace weft::detail::cpu
