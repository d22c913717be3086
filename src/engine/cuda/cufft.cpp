#include "engine/cuda/cufft.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "engine/cuda/cufft_layout.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/launch/kernel_runner.hpp"
#include "gpu/stage/assembly.hpp"

namespace weft::detail {
namespace {

class CufftLines : public Runner {
 public:
  CufftLines(const LineBatch& lines, Sequence& sequence)
      : plan_({lines.precision,
               false,
               lines.direction,
               {lines.length},
               lines.count,
               {{lines.length}, 1, lines.length},
               {{lines.length}, 1, lines.length}}),
        data_(lines.offset),
        work_(sequence.reserve(static_cast<Index>(plan_.work_bytes()))) {}

  static std::unique_ptr<Runner> make(const LineBatch& lines, Sequence& sequence) {
    return std::make_unique<CufftLines>(lines, sequence);
  }

  void run(const Addresses& addresses) override {
    std::byte* data = addresses.scratch + data_;
    plan_.execute(data, data, addresses.scratch + work_, addresses.stream);
  }
  std::size_t scratch_bytes() const override { return 0; }
  std::string describe() const override { return "cuFFT"; }

 private:
  CufftPlan plan_;
  Index data_;
  Index work_;
};

/// One call of cuFFT for all axes. Ends that it cannot take, by their layout or by a call's
/// addresses, are copied through a dense array in the scratch. So is the input of a real inverse,
/// which cuFFT destroys, and needs to be Hermitian.
class CufftCall : public Runner {
 public:
  CufftCall(const Section& section, Sequence& sequence)
      : ordered_(cufft_order(section.transforms, section.source)),
        from_(section.source),
        to_(section.destination) {
    const bool forward = ordered_.back().direction == Direction::forward;
    const auto [physical, spectral] =
        reserve_dense(forward ? from_ : to_, forward ? to_ : from_, sequence);
    const End& dense_from = forward ? physical : spectral;
    const End& dense_to = forward ? spectral : physical;
    dense_offset_ = spectral.pieces.front().offset;
    double scale = 1;
    for (const Transform& transform : ordered_) scale *= transform.scale;
    const auto copy = [&](const End& from, const End& to, double factor) {
      return make_kernel_runner(points_kernel(copy_section(section.precision, from, to, factor)));
    };
    gather_ = copy(from_, dense_from, 1);
    scatter_ = copy(dense_to, to_, scale);
    dense_.emplace(cufft_problem(section.precision, ordered_, dense_from, dense_to).value());
    if (!forward && ordered_.back().kind == Kind::rfft) {
      hermitian_ = make_kernel_runner(hermitian_kernel(spectral, ordered_));
      from_ = spectral;
    }
    if (const auto problem = cufft_problem(section.precision, ordered_, from_, to_)) {
      direct_.emplace(*problem);
      in_place_ = works_in_place(*problem);
      if (scale != 1) scale_ = copy(to_, to_, scale);
    }
    copied_ = !direct_;
    const std::size_t work = std::max(dense_->work_bytes(), direct_ ? direct_->work_bytes() : 0);
    work_offset_ = sequence.reserve(static_cast<Index>(work));
    alignment_ = 2 * static_cast<Index>(size_of(section.precision));
  }

  void run(const Addresses& addresses) override {
    std::byte* from = start_of(from_, addresses);
    std::byte* to = start_of(to_, addresses);
    std::byte* work = addresses.scratch + work_offset_;
    copied_ =
        !direct_ || (word_of(from) | word_of(to)) % alignment_ != 0 || (from == to && !in_place_);
    if (copied_ || hermitian_) gather_->run(addresses);
    if (hermitian_) hermitian_->run(addresses);
    if (copied_) {
      std::byte* dense = addresses.scratch + dense_offset_;
      dense_->execute(dense, dense, work, addresses.stream);
      scatter_->run(addresses);
    } else {
      direct_->execute(from, to, work, addresses.stream);
      if (scale_) scale_->run(addresses);
    }
  }

  /// The copies of a direct call are seldom needed, so they wait until then.
  void list_preparations(Preparations& preparations) const override {
    for (const Runner* part : {direct_ && !hermitian_ ? nullptr : gather_.get(), hermitian_.get(),
                               direct_ ? scale_.get() : scatter_.get()}) {
      if (part != nullptr) part->list_preparations(preparations);
    }
  }

  std::size_t scratch_bytes() const override { return 0; }

  /// This and `describe` speak of the latest call, or of one with aligned arrays.
  int sweeps() const override {
    const int extra = copied_ ? 2 : (hermitian_ ? 1 : 0) + (scale_ ? 1 : 0);
    return static_cast<int>(ordered_.size()) + extra;
  }

  std::string describe() const override {
    if (copied_) {
      return concat("one cuFFT call between two copies, as cuFFT cannot take the arrays' ",
                    direct_ ? "addresses" : "layout");
    }
    return concat("one cuFFT call", hermitian_ ? " on a copy, as it destroys its input" : "",
                  scale_ ? ", then a sweep that scales" : "");
  }

 private:
  static std::byte* start_of(const End& end, const Addresses& addresses) {
    const Piece& piece = end.pieces.front();
    return locate_piece(addresses, piece, piece.box.lower[0], 0);
  }

  /// Both sides of an in-place transform, with the transformed axes fastest.
  std::pair<End, End> reserve_dense(const End& physical, const End& spectral,
                                    Sequence& sequence) const {
    std::vector<int> axes;
    for (const Transform& transform : ordered_) axes.insert(axes.begin(), transform.axis);
    for (const int axis : from_.fastest_first()) {
      if (std::ranges::count(axes, axis) == 0) axes.push_back(axis);
    }
    const End complex = sequence.reserve(spectral.box, spectral.element, axes);
    Piece piece = complex.pieces.front();
    piece.box = physical.box;
    if (ordered_.back().kind == Kind::rfft) {
      for (const int axis : std::span(axes).subspan(1)) piece.strides[axis] *= 2;
    }
    return {{physical.box, physical.element, {piece}}, complex};
  }

  std::vector<Transform> ordered_;
  /// The ends of the direct call.
  End from_;
  End to_;
  std::optional<CufftPlan> direct_;
  std::optional<CufftPlan> dense_;
  std::unique_ptr<Runner> gather_;
  std::unique_ptr<Runner> hermitian_;
  std::unique_ptr<Runner> scale_;
  std::unique_ptr<Runner> scatter_;
  Index dense_offset_ = 0;
  Index work_offset_ = 0;
  Index alignment_ = 1;
  bool in_place_ = false;
  bool copied_ = false;
};

bool is_direct(const Section& section) {
  return section.before.empty() && section.after.empty() &&
         fits_one_cufft_call(section.transforms) &&
         cufft_problem(section.precision, section.transforms, section.source, section.destination);
}

}  // namespace

void add_cufft_section(Sequence& sequence, const Section& section) {
  if (section.transforms.size() > 1 || is_direct(section)) {
    sequence.add(std::make_unique<CufftCall>(section, sequence));
  } else {
    add_gathered_section(sequence, section, CufftLines::make);
  }
}

}  // namespace weft::detail
