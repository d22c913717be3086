#include "base/arithmetic.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/matrix_twiddles.hpp"
#include "cpu/fft/shared_tables.hpp"
#include "cpu/memory/caches.hpp"

namespace weft::detail::cpu {
namespace {

/// A line is a matrix with a column for each lane, or for each of half the lanes. So it is loaded
/// as it lies, takes no more cache than its own size, and is transposed only once.
class InLineFft final : public CoreFft {
 public:
  InLineFft(const CoreSpec& spec, Index at_once)
      : kernels_(kernels_for(spec.precision)),
        inverse_(spec.inverse),
        at_once_(at_once),
        columns_(kernels_.lanes / at_once),
        rows_(spec.length / columns_),
        twiddles_(shared_tables<MatrixTwiddles>(kernels_, std::ssize(rows_), columns_, inverse_,
                                                spec.scale)),
        fft_(twiddles_->column_fft()),
        group_bytes_(round_up(fft_.bytes(), cache_line)) {
    for (Index j = 0; j < fft_.length(); ++j) {
      rows_[fft_.input_row(j)] = j * columns_ * spec.element_bytes();
    }
  }

  void run(const CoreLines& lines, std::byte* work, int, Lookahead& ahead) const override {
    const Tile tile{work, group_bytes_, at_once_ == 1 ? lines.count : (lines.count + 1) / 2,
                    lines.count};
    const Address first = address_of(lines.from);
    const Index stride = at_once_ * lines.from_stride;
    Rows from{rows_.data(), first, first + (tile.groups - 1) * stride, stride};
    // A short line prefetches the next group, and a long one its next butterfly.
    from.lead_bytes = group_bytes_ <= 4 << 10 ? stride : kernels_.number_bytes();
    from.prefetch = lines.far;
    if (at_once_ == 2) {
      from.gap = lines.from_stride - kernels_.cell_bytes();
      from.last_gap = lines.count % 2 == 0 ? from.gap : -kernels_.cell_bytes();
    }
    fft_.run(tile, from, {}, false, ahead);
    const Squares squares = twiddles_->squares(0);
    if (at_once_ == 2) {
      kernels_.finish_line_pairs(tile, squares, inverse_, lines.to, lines.to_stride, ahead);
    } else {
      kernels_.finish_lines(tile, squares, inverse_, lines.to, lines.to_stride, lines.stream,
                            ahead);
    }
  }

  Index work_bytes(Index lines, int) const override {
    return ceil_div(lines, at_once_) * group_bytes_;
  }
  bool streams() const override {
    // A square streams single cache lines there, which is slow if they are whole pages apart.
    const bool crowded =
        caches().early_amd() && fft_.length() * 2 * kernels_.real_bytes % 4096 == 0;
    return at_once_ == 1 && kernels_.streams_groups(fft_.length()) && !crowded;
  }
  Index lines_at_once() const override { return at_once_; }
  Index legs() const override {
    return (fft_.legs() + round_up(fft_.length(), columns_)) / at_once_;
  }

  std::string describe() const override {
    return concat(fft_.describe(), ", then ", columns_, " within a line, ", kernels_.target);
  }

 private:
  const Kernels& kernels_;
  bool inverse_;
  Index at_once_;
  Index columns_;
  std::vector<Address> rows_;
  std::shared_ptr<const MatrixTwiddles> twiddles_;
  const LaneFft& fft_;
  Index group_bytes_;
};

}  // namespace

std::unique_ptr<CoreFft> make_in_line_fft(const CoreSpec& spec) {
  return std::make_unique<InLineFft>(spec, 1);
}

std::unique_ptr<CoreFft> make_line_pair_fft(const CoreSpec& spec) {
  return std::make_unique<InLineFft>(spec, 2);
}

}  // namespace weft::detail::cpu
