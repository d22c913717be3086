#include "base/arithmetic.hpp"
#include "base/roots.hpp"
#include "cpu/fft/core_fft.hpp"
#include "cpu/fft/lane_fft.hpp"
#include "cpu/fft/radices.hpp"

namespace weft::detail::cpu {
namespace {

/// Consecutive elements of a line are one row of a group, so a line is loaded as it lies, takes no
/// more cache than its own size, and is transposed only once.
class DealtFft final : public CoreFft {
 public:
  explicit DealtFft(const CoreSpec& spec)
      : kernels_(kernels_for(spec.precision)),
        inverse_(spec.inverse),
        fft_(spec.length / kernels_.lanes, kernels_),
        group_bytes_(round_up(fft_.bytes(), cache_line)),
        rows_(fft_.length()),
        twiddles_(spec.precision) {
    std::vector<Root> row(kernels_.lanes);
    for (Index k = 0; k < fft_.length(); ++k) {
      rows_[fft_.input_row(k)] = k * 2 * kernels_.cell_bytes();
      cells_.push_back(fft_.output_cell(k, inverse_));
      for (int lane = 0; lane < kernels_.lanes; ++lane) {
        const Index angle = k * kernels_.line_in(lane);
        row[lane] = unit_root(inverse_ ? -angle : angle, spec.length) *
                    static_cast<long double>(spec.scale);
      }
      for (const Root& root : row) twiddles_.push_back(root.real());
      for (const Root& root : row) twiddles_.push_back(root.imag());
    }
  }

  void run(const CoreLines& lines, std::byte* work, int, Lookahead& ahead) const override {
    const Tile tile{work, group_bytes_, lines.count, 0};
    const Address first = address_of(lines.from);
    const Address last = first + (lines.count - 1) * lines.from_stride;
    fft_.run(tile, {rows_.data(), first, last, lines.from_stride}, {}, ahead);
    kernels_.join_lanes(tile, {cells_.data(), twiddles_.data(), fft_.length(), inverse_}, lines.to,
                        lines.to_stride, ahead);
  }

  Index work_bytes(Index lines, int) const override { return lines * group_bytes_; }

  Index legs() const override { return fft_.legs() + round_up(fft_.length(), kernels_.lanes); }

  std::string describe() const override {
    return concat(fft_.describe(), "x", kernels_.lanes, " within a line, ", kernels_.target);
  }

 private:
  const Kernels& kernels_;
  bool inverse_;
  LaneFft fft_;
  Index group_bytes_;
  std::vector<Address> rows_;
  std::vector<Cell> cells_;
  Reals twiddles_;
};

}  // namespace

bool can_deal(Index length, const Kernels& kernels) {
  constexpr Index most_bytes = 512 << 10;
  const Index rows = length / kernels.lanes;
  return kernels.join_lanes != nullptr && length % kernels.lanes == 0 && rows >= kernels.lanes &&
         2 * length * kernels.real_bytes <= most_bytes && is_smooth(length) &&
         kernels.radix[choose_radices(rows, kernels).front()].from_rows != nullptr;
}

std::unique_ptr<CoreFft> make_dealt_fft(const CoreSpec& spec) {
  return std::make_unique<DealtFft>(spec);
}

}  // namespace weft::detail::cpu
