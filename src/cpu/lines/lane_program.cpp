#include "cpu/lines/lane_program.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "cpu/fft/radices.hpp"

namespace weft::detail::cpu {
namespace {

void add_product(PairStep& step, CellPair cells, Root factor, bool conjugate = false) {
  step.pairs.push_back(cells);
  step.constants.push_back(std::conj(factor));
  step.constants.push_back((conjugate ? -1.0L : 1.0L) * Root(factor.imag(), factor.real()));
}

/// The FFT of the conjugate chirp, wrapped round to `padded` points, over that length.
std::vector<Root> chirp_spectrum(Index length, Index padded, bool inverse) {
  const Kernels& kernels = kernels_for(ElementType::float64);
  const LaneFft fft(padded, kernels);
  std::vector<double> group(fft.bytes() / sizeof(double));
  for (Index j = 1 - length; j < length; ++j) {
    const Root value = chirp(j, length, !inverse);
    double* cell = &group[fft.input_cell((j + padded) % padded) / sizeof(double)];
    cell[0] = static_cast<double>(value.real());
    cell[kernels.lanes] = static_cast<double>(value.imag());
  }
  Lookahead none;
  fft.run({reinterpret_cast<std::byte*>(group.data()), 0, 1, 1}, {}, {}, none);
  std::vector<Root> spectrum;
  for (Index k = 0; k < padded; ++k) {
    const double* cell = &group[fft.output_cell(k, false) / sizeof(double)];
    spectrum.push_back(Root(cell[0], cell[kernels.lanes]) / static_cast<long double>(padded));
  }
  return spectrum;
}

}  // namespace

Root chirp(Index j, Index length, bool inverse) {
  return unit_root(inverse ? -j * j : j * j, 2 * length);
}

LaneProgram::LaneProgram(const Recipe& recipe, const Kernels& kernels)
    : kernels_(kernels),
      fft_(is_smooth(recipe.core) ? recipe.core : convolution_length(recipe.core, kernels), kernels,
           0, recipe.scale),
      bare_(fft_.length() == recipe.core && recipe.before.empty() && recipe.after.empty() &&
            recipe.input.components == 2) {
  if (fft_.length() != recipe.core) second_.emplace(fft_.length(), kernels, fft_.bytes());
  // After the FFTs come the one number that a half spectrum has more, and a spare cell.
  const auto extra = static_cast<Cell>(fft_.bytes() * (second_ ? 2 : 1));
  const auto spare = static_cast<Cell>(extra + 2 * kernels.cell_bytes());
  group_bytes_ = round_up(spare + kernels.cell_bytes(), cache_line) | cache_line;

  Places inputs(recipe.size, extra);
  Places results(recipe.size, extra);
  for (Index k = 0; k < recipe.core; ++k) {
    inputs[k] = fft_.input_cell(k);
    results[k] = fft_.output_cell(k, recipe.inverse);
  }
  add_loads(recipe, inputs, spare);
  add_steps(before_, recipe.before, inputs, recipe);
  if (second_) add_bluestein(recipe, results);
  add_steps(after_, recipe.after, results, recipe);
  add_stores(recipe, results, spare);
}

Cell LaneProgram::cell_of(const Places& places, Index real) const {
  return static_cast<Cell>(places[real / 2] + real % 2 * kernels_.cell_bytes());
}

void LaneProgram::add_loads(const Recipe& recipe, const Places& places, Cell spare) {
  load_cells_.assign(recipe.input.reals(), spare);
  std::vector<bool> filled(2 * recipe.size);
  for (const Link& link : recipe.loads) {
    for (Index i = 0; i < link.count; ++i) {
      load_cells_[link.line[i]] = cell_of(places, link.work[i]);
      filled[link.work[i]] = true;
    }
  }
  PairStep zeros = make_step(kernels_.zero);
  for (Index real = 0; real < 2 * (recipe.inverse ? recipe.size : recipe.core); ++real) {
    if (!filled[real]) zeros.pairs.push_back({0, cell_of(places, real)});
  }
  if (!zeros.pairs.empty()) before_.push_back(std::move(zeros));
}

void LaneProgram::add_stores(const Recipe& recipe, const Places& places, Cell spare) {
  store_cells_.assign(recipe.output.reals(), spare);
  for (const Link& link : recipe.stores) {
    for (Index i = 0; i < link.count; ++i)
      store_cells_[link.line[i]] = cell_of(places, link.work[i]);
  }
  if (std::count(store_cells_.begin(), store_cells_.end(), spare) > 0) {
    after_.push_back(make_step(kernels_.zero));
    after_.back().pairs.push_back({0, spare});
  }
}

PairStep LaneProgram::make_step(const CopyReals& copy, const Places& places, const Recipe&) const {
  PairStep step = make_step(kernels_.copy);
  for (Index i = 0; i < copy.count; ++i) {
    step.pairs.push_back({cell_of(places, copy.from[i]), cell_of(places, copy.to[i])});
    step.constants.push_back(copy.factor);
  }
  return step;
}

PairStep LaneProgram::make_step(const Rotate& rotate, const Places& places, const Recipe&) const {
  PairStep step = make_step(kernels_.mix);
  for (Index i = 0; i < rotate.count; ++i) {
    const Cell cell = places[rotate.first + i];
    add_product(step, {cell, cell}, unit_root(rotate.angle[i], rotate.period), rotate.conjugate);
  }
  return step;
}

PairStep LaneProgram::make_step(const Untangle&, const Places& places, const Recipe& recipe) const {
  PairStep step = make_step(kernels_.untangle);
  for (Index k = 0; 2 * k <= recipe.core; ++k) {
    step.pairs.push_back({places[k], places[recipe.core - k]});
    step.constants.push_back(untangle_factor(unit_root(k, 2 * recipe.core), recipe.inverse));
  }
  return step;
}

void LaneProgram::add_steps(std::vector<PairStep>& steps, const std::vector<Fixup>& fixups,
                            const Places& places, const Recipe& recipe) const {
  for (const Fixup& fixup : fixups) {
    if (std::holds_alternative<Untangle>(fixup) && recipe.inverse) {
      steps.push_back(make_step(kernels_.zero));
      steps.back().pairs = {{0, cell_of(places, 1)}, {0, cell_of(places, 2 * recipe.core + 1)}};
    } else if (std::holds_alternative<Untangle>(fixup)) {
      steps.push_back(make_step(CopyReals{2, {0}, {2 * recipe.core}}, places, recipe));
    }
    steps.push_back(std::visit([&](auto& work) { return make_step(work, places, recipe); }, fixup));
  }
}

void LaneProgram::add_bluestein(const Recipe& recipe, Places& results) {
  const Index padded = fft_.length();
  PairStep first = make_step(kernels_.mix);
  PairStep zeros = make_step(kernels_.zero);
  PairStep last = make_step(kernels_.mix);
  between_ = make_step(kernels_.mix);
  const std::vector<Root> spectrum = chirp_spectrum(recipe.core, padded, recipe.inverse);
  for (Index j = 0; j < padded; ++j) {
    const Cell cell = fft_.input_cell(j);
    add_product(*between_, {fft_.output_cell(j, false), second_->input_cell(j)}, spectrum[j]);
    if (j < recipe.core) {
      const Root factor = chirp(j, recipe.core, recipe.inverse);
      results[j] = second_->output_cell(j, true);
      add_product(first, {cell, cell}, factor);
      add_product(last, {results[j], results[j]}, factor);
    } else {
      zeros.pairs.push_back({0, cell});
      zeros.pairs.push_back({0, static_cast<Cell>(cell + kernels_.cell_bytes())});
    }
  }
  before_.push_back(std::move(first));
  before_.push_back(std::move(zeros));
  after_.push_back(std::move(last));
}

void LaneProgram::run(const Tile& tile, const Rows& from, const Rows& to, Lookahead& ahead) const {
  if (from.rows == nullptr) {
    for (const PairStep& step : before_) step.run(tile);
  }
  fft_.run(tile, from, to, ahead);
  if (second_) {
    between_->run(tile);
    second_->run(tile, {}, {}, ahead);
  }
  for (const PairStep& step : after_) step.run(tile);
}

void LaneProgram::run_wide(const Tile& tile, const Rows& from, const Rows& to,
                           Lookahead& ahead) const {
  if (from.rows != nullptr) fft_.read_across(tile, from, ahead);
  for (Index group = 0; group < tile.groups; ++group) {
    const Tile part{tile.data + group * tile.group_bytes, tile.group_bytes, 1, 0};
    if (from.rows == nullptr && to.rows == nullptr) {
      run(part, from, to, ahead);
    } else {
      fft_.run_between(part, from.rows != nullptr, to.rows != nullptr, ahead);
    }
  }
  if (to.rows != nullptr) fft_.write_across(tile, to, ahead);
}

std::string LaneProgram::describe() const {
  return second_ ? concat("Bluestein on ", fft_.length(), ", ", fft_.describe()) : fft_.describe();
}

}  // namespace weft::detail::cpu
