#include "cpu/lines/line_program.hpp"

#include <cstring>

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// Whether a line is exactly the first `reals` of the work array.
bool is_identity(const std::vector<Link>& links, LineShape line, Index reals) {
  if (links.size() != 1) return false;
  const Link& link = links.front();
  return link.count == reals && link.count == line.reals() && link.line.first == 0 &&
         link.line.step == 1 && link.work.first == 0 && link.work.step == 1;
}

bool can_use_line(const std::vector<LineFixup>& fixups) {
  return fixups.empty() || (fixups.size() == 1 && fixups.front().copies());
}

}  // namespace

LineProgram::LineProgram(const Reduction& reduction, const LineUse& use, CoreMaker make_core)
    : kernels_(kernels_for(use.precision)), reduction_(reduction) {
  // The passes around the core would move a shared line from core to core once more.
  const bool bare_core = reduction.before.empty() && reduction.after.empty() && !reduction.real;
  const CoreSpec spec{.length = reduction.core,
                      .inverse = reduction.inverse,
                      .scale = reduction.scale,
                      .precision = use.precision,
                      .variant = use.variant,
                      .threads = bare_core ? use.threads : 1};
  core_ = reduction.real ? make_real_line_fft(spec, make_core) : make_core(spec);
  for (const Fixup& fixup : reduction.before) before_.emplace_back(fixup, reduction, kernels_);
  for (const Fixup& fixup : reduction.after) after_.emplace_back(fixup, reduction, kernels_);
  loads_ = !can_use_line(before_) ||
           !is_identity(reduction.loads, reduction.input,
                        before_.empty() ? reduction.core_input_reals() : 2 * reduction.size);
  stores_ = !can_use_line(after_) ||
            !is_identity(reduction.stores, reduction.output,
                         after_.empty() ? reduction.core_output_reals() : 2 * reduction.size);
  const bool bare = !loads_ && before_.empty() && core_writes_output();
  constexpr Index short_bytes = 8 << 10;
  works_in_output_ =
      !bare && !loads_ && !stores_ && 2 * reduction.core * kernels_.real_bytes > short_bytes;
  array_bytes_ =
      bare || works_in_output_ ? 0 : round_up(2 * reduction.size * kernels_.real_bytes, cache_line);
}

int LineProgram::sweeps() const {
  return core_->sweeps() + (loads_ || !before_.empty() ? 1 : 0) + (core_writes_output() ? 0 : 1);
}

Index LineProgram::legs() const {
  const auto untangles = std::ranges::count_if(before_, &LineFixup::copies) +
                         std::ranges::count_if(after_, &LineFixup::copies);
  return core_->legs() + untangles * (reduction_.core / kernels_.lanes);
}

Index LineProgram::work_bytes(Index lines, int threads) const {
  return lines * array_bytes_ + core_->work_bytes(lines, threads);
}

void LineProgram::follow(const std::vector<Link>& links, bool loads, std::byte* to,
                         const std::byte* from, int threads) const {
  // Links that fill a stretch from the start leave only what lies beyond it to be zeroed.
  Index linked = 0;
  Index end = 0;
  for (const Link& link : links) {
    const Progression target = loads ? link.work : link.line;
    linked += link.count;
    end = std::max({end, target.first + 1, target[link.count - 1] + 1});
  }
  const Index first_zero = (linked == end ? end : 0) * kernels_.real_bytes;
  const Index bytes =
      (loads ? 2 * reduction_.size : reduction_.output.reals()) * kernels_.real_bytes;
  for_each_range(threads, bytes - first_zero,
                 [&](Index at, Index count) { std::memset(to + first_zero + at, 0, count); });
  for (const Link& link : links) {
    copy_reals(to, from, {link.count, loads ? link.line : link.work, loads ? link.work : link.line},
               kernels_.precision, threads);
  }
}

void LineProgram::run(CoreLines lines, std::byte* work, int threads, Lookahead& ahead) const {
  const LineArray to{lines.to, lines.to_stride};
  const LineArray arrays = works_in_output_ ? to : LineArray{work, array_bytes_};
  if (loads_ || !before_.empty()) {
    const LineArray from{const_cast<std::byte*>(lines.from), lines.from_stride};
    for (Index line = 0; loads_ && line < lines.count; ++line) {
      follow(reduction_.loads, true, arrays[line], from[line], threads);
    }
    for (const LineFixup& fixup : before_) {
      fixup.apply(arrays, loads_ ? arrays : from, lines.count, lines.followed, threads, ahead);
    }
    lines.from = arrays.data;
    lines.from_stride = arrays.stride;
  }
  const bool direct = core_writes_output();
  if (!direct) {
    lines.to = arrays.data;
    lines.to_stride = arrays.stride;
  }
  core_->run(lines, work + lines.count * array_bytes_, threads, ahead);
  for (const LineFixup& fixup : after_) {
    fixup.apply(stores_ ? arrays : to, arrays, lines.count, lines.followed, threads, ahead);
  }
  for (Index line = 0; stores_ && line < lines.count; ++line) {
    follow(reduction_.stores, false, to[line], arrays[line], threads);
  }
}

}  // namespace weft::detail::cpu
