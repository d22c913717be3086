#include "cpu/lines/lane_program.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/roots.hpp"
#include "cpu/fft/shared_tables.hpp"

namespace weft::detail::cpu {

LaneProgram::LaneProgram(const Reduction& reduction, const Kernels& kernels, int largest_radix)
    : kernels_(kernels),
      bare_(reduction.before.empty() && reduction.after.empty() &&
            reduction.input.components == 2 && reduction.output.components == 2) {
  if (reduction.real) {
    real_fft_ = shared_tables<RealLaneFft>(kernels, reduction.core, reduction.inverse);
  } else {
    fft_ = shared_lane_fft(kernels, reduction.core, bare_ ? reduction.scale : 1,
                           bare_ ? largest_radix : max_radix);
  }
  // After the FFT come the one number that a half spectrum has more, and a spare cell.
  const auto extra = static_cast<Cell>(fft_ ? fft_->bytes() : real_fft_->bytes());
  const auto spare = static_cast<Cell>(extra + 2 * kernels.cell_bytes());
  group_bytes_ = round_up(spare + kernels.cell_bytes(), cache_line) | cache_line;

  Places inputs(2 * reduction.size);
  set_number(inputs, reduction.size - 1, extra);
  Places results = inputs;
  for (Index k = 0; k < reduction.core; ++k) {
    if (real_fft_) {
      (reduction.inverse ? results : inputs)[k] = real_fft_->sample_cell(k);
      if (k < reduction.size)
        set_number(reduction.inverse ? inputs : results, k, real_fft_->mode_cell(k));
    } else {
      set_number(inputs, k, fft_->input_cell(k));
      set_number(results, k, fft_->output_cell(k, reduction.inverse));
    }
  }
  add_loads(reduction, inputs, spare);
  add_steps(before_, reduction.before, inputs, reduction);
  add_steps(after_, reduction.after, results, reduction);
  add_stores(reduction, results, spare);
}

void LaneProgram::set_number(Places& places, Index k, Cell cell) const {
  places[2 * k] = cell;
  places[2 * k + 1] = static_cast<Cell>(cell + kernels_.cell_bytes());
}

void LaneProgram::add_loads(const Reduction& reduction, const Places& places, Cell spare) {
  load_cells_.assign(reduction.input.reals(), spare);
  std::vector<bool> filled(2 * reduction.size);
  for (const Link& link : reduction.loads) {
    for (Index i = 0; i < link.count; ++i) {
      load_cells_[link.line[i]] = places[link.work[i]];
      filled[link.work[i]] = true;
    }
  }
  PairStep zeros = make_step(kernels_.zero);
  for (Index real = 0;
       real < (reduction.inverse ? 2 * reduction.size : reduction.core_input_reals()); ++real) {
    if (!filled[real]) zeros.pairs.push_back({0, places[real]});
  }
  if (!zeros.pairs.empty()) before_.push_back(std::move(zeros));
}

void LaneProgram::add_stores(const Reduction& reduction, const Places& places, Cell spare) {
  store_cells_.assign(reduction.output.reals(), spare);
  for (const Link& link : reduction.stores) {
    for (Index i = 0; i < link.count; ++i) store_cells_[link.line[i]] = places[link.work[i]];
  }
  if (std::count(store_cells_.begin(), store_cells_.end(), spare) > 0) {
    after_.push_back(make_step(kernels_.zero));
    after_.back().pairs.push_back({0, spare});
  }
}

PairStep LaneProgram::make_step(const CopyReals& copy, const Places& places,
                                const Reduction&) const {
  PairStep step = make_step(kernels_.copy);
  for (Index i = 0; i < copy.count; ++i) {
    step.pairs.push_back({places[copy.from[i]], places[copy.to[i]]});
    step.constants.push_back(static_cast<double>(copy.factor));
  }
  return step;
}

PairStep LaneProgram::make_step(const Rotate& rotate, const Places& places,
                                const Reduction&) const {
  PairStep step = make_step(kernels_.mix);
  const RootTable roots(rotate.period);
  for (Index i = 0; i < rotate.count; ++i) {
    const Cell cell = places[2 * (rotate.first + i)];
    const std::complex<double> root = roots[rotate.angle[i] % rotate.period];
    step.add(cell, cell, std::conj(root));
    step.constants.push_back((rotate.conjugate ? -1.0 : 1.0) *
                             std::complex(root.imag(), root.real()));
  }
  return step;
}

PairStep LaneProgram::make_step(const Untangle&, const Places& places,
                                const Reduction& reduction) const {
  PairStep step = make_step(kernels_.untangle);
  const RootTable roots(2 * reduction.core);
  for (Index k = 0; 2 * k <= reduction.core; ++k) {
    const std::complex<double> root = 2 * k == reduction.core ? std::complex(0.0, -1.0) : roots[k];
    step.add(places[2 * k], places[2 * (reduction.core - k)],
             untangle_factor(root, reduction.inverse));
  }
  return step;
}

void LaneProgram::add_steps(std::vector<PairStep>& steps, const std::vector<Fixup>& fixups,
                            const Places& places, const Reduction& reduction) const {
  for (const Fixup& fixup : fixups) {
    if (std::holds_alternative<Untangle>(fixup) && reduction.inverse) {
      steps.push_back(make_step(kernels_.zero));
      steps.back().pairs = {{0, places[1]}, {0, places[2 * reduction.core + 1]}};
    } else if (std::holds_alternative<Untangle>(fixup)) {
      steps.push_back(make_step(CopyReals{2, {0}, {2 * reduction.core}}, places, reduction));
    }
    steps.push_back(
        std::visit([&](auto& work) { return make_step(work, places, reduction); }, fixup));
  }
}

void LaneProgram::run(const Tile& tile, const Rows& from, const Rows& to, bool across,
                      Lookahead& ahead) const {
  // A wide tile does not fit the L1 cache, though its groups may.
  const Index step = across && from.rows == nullptr && to.rows == nullptr ? 1 : tile.groups;
  for (Index group = 0; group < tile.groups; group += step) {
    const Tile part{tile.data + group * tile.group_bytes, tile.group_bytes, step, tile.lines};
    if (from.rows == nullptr) {
      for (const PairStep& work : before_) work.run(part);
    }
    fft_ ? fft_->run(part, from, to, across, ahead) : real_fft_->run(part, ahead);
    for (const PairStep& work : after_) work.run(part);
  }
}

}  // namespace weft::detail::cpu
