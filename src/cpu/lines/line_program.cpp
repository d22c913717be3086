#include "cpu/lines/line_program.hpp"

#include <cstring>

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {
namespace {

/// Whether a line is exactly the first `numbers` complex numbers of the work array.
bool is_identity(const std::vector<Link>& links, LineShape line, Index numbers) {
  if (links.size() != 1) return false;
  const Link& link = links.front();
  return link.count == 2 * numbers && link.count == line.reals() && link.line.first == 0 &&
         link.line.step == 1 && link.work.first == 0 && link.work.step == 1;
}

bool can_use_line(const std::vector<LineFixup>& fixups) {
  return fixups.empty() || (fixups.size() == 1 && fixups.front().copies());
}

}  // namespace

LineProgram::LineProgram(const Recipe& recipe, ElementType precision, int variant,
                         CoreMaker make_core)
    : kernels_(kernels_for(precision)),
      recipe_(recipe),
      core_(make_core({recipe.core, recipe.inverse, recipe.scale, precision, variant})) {
  for (const Fixup& fixup : recipe.before) before_.emplace_back(fixup, recipe, kernels_);
  for (const Fixup& fixup : recipe.after) after_.emplace_back(fixup, recipe, kernels_);
  loads_ = !can_use_line(before_) ||
           !is_identity(recipe.loads, recipe.input, before_.empty() ? recipe.core : recipe.size);
  stores_ = !can_use_line(after_) ||
            !is_identity(recipe.stores, recipe.output, after_.empty() ? recipe.core : recipe.size);
  const bool bare = !loads_ && before_.empty() && core_writes_output();
  array_bytes_ = bare ? 0 : round_up(2 * recipe.size * kernels_.real_bytes, cache_line);
}

int LineProgram::sweeps() const {
  return core_->sweeps() + (loads_ || !before_.empty() ? 1 : 0) + (core_writes_output() ? 0 : 1);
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
  const Index bytes = (loads ? 2 * recipe_.size : recipe_.output.reals()) * kernels_.real_bytes;
  for_each_range(threads, bytes - first_zero,
                 [&](Index at, Index count) { std::memset(to + first_zero + at, 0, count); });
  for (const Link& link : links) {
    copy_reals(to, from, {link.count, loads ? link.line : link.work, loads ? link.work : link.line},
               kernels_.precision, threads);
  }
}

void LineProgram::run(LineArray from, LineArray to, Index lines, bool stream, std::byte* work,
                      int threads, Lookahead& ahead) const {
  const LineArray arrays{work, array_bytes_};
  if (loads_ || !before_.empty()) {
    for (Index line = 0; line < lines; ++line) {
      if (loads_) follow(recipe_.loads, true, arrays[line], from[line], threads);
      for (const LineFixup& fixup : before_) {
        fixup.apply(arrays[line], loads_ ? arrays[line] : from[line], threads);
      }
    }
    from = arrays;
  }
  const bool direct = core_writes_output();
  const LineArray results = direct ? to : arrays;
  core_->run({from.data, results.data, lines, from.stride, results.stride, stream && direct},
             arrays[lines], threads, ahead);
  for (Index line = 0; line < lines && !direct; ++line) {
    for (const LineFixup& fixup : after_) {
      fixup.apply(stores_ ? arrays[line] : to[line], arrays[line], threads);
    }
    if (stores_) follow(recipe_.stores, false, to[line], arrays[line], threads);
  }
}

}  // namespace weft::detail::cpu
