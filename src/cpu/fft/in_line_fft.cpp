#include "base/arithmetic.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/matrix_twiddles.hpp"
#include "cpu/fft/shared_tables.hpp"

namespace weft::detail::cpu {
namespace {

/// A line is a matrix with a column for each lane. So it is loaded as it lies, takes no more cache
/// than its own size, and is transposed only once.
class InLineFft final : public CoreFft {
 public:
  explicit InLineFft(const CoreSpec& spec)
      : kernels_(kernels_for(spec.precision)),
        inverse_(spec.inverse),
        rows_(spec.length / kernels_.lanes),
        twiddles_(shared_tables<MatrixTwiddles>(kernels_, std::ssize(rows_), Index{kernels_.lanes},
                                                inverse_, spec.scale)),
        fft_(twiddles_->column_fft()),
        group_bytes_(round_up(fft_.bytes(), cache_line)) {
    for (Index j = 0; j < fft_.length(); ++j)
      rows_[fft_.input_row(j)] = j * kernels_.number_bytes();
  }

  void run(const CoreLines& lines, std::byte* work, int, Lookahead& ahead) const override {
    const Tile tile{work, group_bytes_, lines.count, 0};
    const Address first = address_of(lines.from);
    const Address last = first + (lines.count - 1) * lines.from_stride;
    // A short line prefetches the next line, and a long one its next butterfly.
    const Index lead = group_bytes_ <= 4 << 10 ? lines.from_stride : kernels_.number_bytes();
    fft_.run(tile, {rows_.data(), first, last, lines.from_stride, lead, 0, true}, {}, false, ahead);
    kernels_.finish_lines(tile, twiddles_->squares(0), inverse_, lines.to, lines.to_stride,
                          lines.stream, ahead);
  }

  Index work_bytes(Index lines, int) const override { return lines * group_bytes_; }
  bool streams() const override { return kernels_.streams_groups(fft_.length()); }
  Index legs() const override { return fft_.legs() + round_up(fft_.length(), kernels_.lanes); }

  std::string describe() const override {
    return concat(fft_.describe(), ", then ", kernels_.lanes, " within a line, ", kernels_.target);
  }

 private:
  const Kernels& kernels_;
  bool inverse_;
  std::vector<Address> rows_;
  std::shared_ptr<const MatrixTwiddles> twiddles_;
  const LaneFft& fft_;
  Index group_bytes_;
};

}  // namespace

std::unique_ptr<CoreFft> make_in_line_fft(const CoreSpec& spec) {
  return std::make_unique<InLineFft>(spec);
}

}  // namespace weft::detail::cpu
