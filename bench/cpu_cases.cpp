#include <cstring>
#include <optional>

#include "cpu_contest.hpp"
#include "cpu_fftw.hpp"

namespace bench {
namespace {

using weft::Index;
using weft::Indices;

template <class T>
void fill_ramp(const weft::View<T>& view, const Indices& shape) {
  view.for_each_point([&](T& value, const Indices& point, Index) { value = ramp(shape, point); });
}

template <class Real, class In, class Out>
Outcome transform_case(const Indices& shape, const Setup& setup) {
  constexpr bool cosine = std::is_same_v<Out, Real>;
  weft::Options options = setup.options;
  if (cosine) options.kinds = {weft::Kind::dct2};
  Outcome outcome;
  std::optional<weft::TypedPlan<In, Out>> plan;
  outcome.plan = milliseconds_of([&] { plan.emplace(MPI_COMM_WORLD, shape, options); });
  const auto input = plan->make_input();
  const auto output = plan->make_output();
  fill_ramp(input, shape);
  std::optional<Fftw<Real, In, Out>> peer;
  if (setup.peer) fill_ramp(peer.emplace(shape, setup.fftw_effort).input, shape);

  const auto forward = [&](const weft::Call& call = {}) { plan->forward(input, output, call); };
  race(forward, peer ? Job([&] { peer->forward(); }) : Job(), input.size() * sizeof(In), setup.runs,
       outcome);
  const RampSpectrum spectrum(shape, cosine);
  outcome.error = relative_error(output, spectrum);
  if (peer) outcome.error = std::max(outcome.error, relative_error(peer->output, spectrum));
  show_report(setup, *plan, [&](const weft::Call& call) {
    forward(call);
    plan->backward(output, input, call);
  });
  return outcome;
}

/// Forward, a factor computed from the index, and backward. The two results must agree.
Outcome convolution_case(Index n, const Setup& setup) {
  const Indices shape{n, n, n};
  const auto factor = [n, scale = 1.0 / static_cast<double>(shape.product())](int i, int j, int k) {
    const auto square = [n = static_cast<int>(n)](int q) {
      return std::min(q, n - q) * std::min(q, n - q);
    };
    return scale / (1 + square(i) + square(j) + square(k));
  };
  const auto filter = weft::ops::map<Value>([=](Value value, const weft::ops::Where& at) {
    return value *
           factor(static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2]));
  });
  Outcome outcome;
  std::optional<weft::Convolution> plan;
  outcome.plan = milliseconds_of([&] {
    plan.emplace(MPI_COMM_WORLD, shape, weft::ElementType::complex128, weft::Domain::spectral,
                 std::vector<weft::Operation>{filter}, setup.options);
  });
  const auto input = plan->make_input_of<Value>();
  const auto output = plan->make_output_of<Value>();
  fill_ramp(input, shape);
  std::optional<Fftw<double, Value, Value>> peer;
  if (setup.peer) fill_ramp(peer.emplace(shape, setup.fftw_effort, true).input, shape);

  weft::View<Value> peer_result;
  const auto by_steps = [&] {
    peer->forward();
    Value* value = peer->output.data();
    for (int j = peer->output.box().lower[1]; j < peer->output.box().upper[1]; ++j) {
      for (int i = 0; i < n; ++i) {
        for (int k = 0; k < n; ++k) *value++ *= factor(i, j, k);
      }
    }
    peer_result = peer->backward();
  };
  const auto fused = [&](const weft::Call& call = {}) { plan->execute(input, output, call); };
  race(fused, peer ? Job(by_steps) : Job(), input.size() * sizeof(Value), setup.runs, outcome);
  if (peer) {
    const auto same_boxes = weft::Array<Value>(peer_result.layout());
    weft::copy_array(MPI_COMM_WORLD, output.view(), same_boxes);
    outcome.error = relative_error(same_boxes, [&](const Indices& at) { return peer_result[at]; });
  }
  show_report(setup, *plan, fused);
  return outcome;
}

/// To a finer grid and back. The peer pads and truncates by hand around Weft's full transform,
/// with the most favourable layout: slabs that need no exchange for it.
Outcome padding_case(Index modes, Index n, const Setup& setup) {
  weft::Options options = setup.options;
  options.norm = weft::Norm::forward;
  weft::ComplexPlan<double> full(MPI_COMM_WORLD, {n, n, n}, options);
  options.modes = {modes, modes, modes};
  Outcome outcome;
  std::optional<weft::ComplexPlan<double>> plan;
  outcome.plan = milliseconds_of([&] { plan.emplace(MPI_COMM_WORLD, Indices{n, n, n}, options); });
  const auto given = [&](const Indices& at) {
    return at.contains(modes / 2) ? 0 : ramp(options.modes, at);
  };
  const auto spectrum = plan->make_output();
  const auto result = plan->make_output();
  const auto grid = plan->make_input();
  spectrum.for_each_point([&](Value& value, const Indices& at, Index) { value = given(at); });
  const auto pruned = [&](const weft::Call& call = {}) {
    plan->backward(spectrum, grid, call);
    plan->forward(grid, result, call);
  };

  const auto padded = full.make_output();
  const auto full_grid = full.make_input();
  const weft::Box box = padded.box();
  const auto kept = [&](Index q) { return q < modes / 2 || q > n - modes / 2; };
  std::vector<Value> compact(box.extent(0) * box.extent(1) * modes, 1);
  const auto for_rows = [&](bool pad) {
    Value* row = compact.data();
    const Index low = modes / 2;
    for (Index i = box.lower[0]; i < box.upper[0]; ++i) {
      for (Index j = box.lower[1]; j < box.upper[1]; ++j) {
        Value* line = &padded(i, j, 0);
        if (!kept(i) || !kept(j)) {
          if (pad) std::fill_n(line, n, 0);
          continue;
        }
        std::copy_n(pad ? row : line, low, pad ? line : row);
        if (pad) std::fill_n(line + low, n - modes + 1, 0);
        Value* high = line + n - (low - 1);
        std::copy_n(pad ? row + low + 1 : high, low - 1, pad ? high : row + low + 1);
        row += modes;
      }
    }
  };
  const auto by_hand = [&] {
    for_rows(true);
    full.backward(padded, full_grid);
    full.forward(full_grid, padded);
    for_rows(false);
  };
  if (box.extent(2) != n) throw std::runtime_error("the padding case needs slabs");
  race(pruned, by_hand, grid.size() * sizeof(Value), setup.runs, outcome);
  outcome.error = relative_error(result, given);
  show_report(setup, *plan, pruned);
  return outcome;
}

template <class Real>
void add_main_cases(std::vector<Case>& cases, const std::string& size, const Indices& shape) {
  using Complex = std::complex<Real>;
  constexpr bool single = std::is_same_v<Real, float>;
  const std::string precision = single ? "-single" : "-double";
  const double tolerance = single ? 1e-6 : 2e-15;
  cases.push_back({size + "-complex" + precision,
                   std::bind_front(transform_case<Real, Complex, Complex>, shape), true,
                   tolerance});
  cases.push_back({size + "-real" + precision,
                   std::bind_front(transform_case<Real, Real, Complex>, shape), true, tolerance});
}

}  // namespace

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const Index n : {64, 128, 192, 256, 360, 4096}) {
    const Indices shape = Indices::filled(n < 4096 ? 3 : 2, n);
    const std::string size = std::to_string(n) + "^" + std::to_string(shape.size());
    add_main_cases<double>(cases, size, shape);
    add_main_cases<float>(cases, size, shape);
  }
  const auto add = [&](const char* name, auto run) { cases.push_back({name, run, false, 2e-15}); };
  add("convolution-256", std::bind_front(convolution_case, 256));
  add("dct2-256", std::bind_front(transform_case<double, double, double>, Indices{256, 256, 256}));
  add("padding-128-on-192", std::bind_front(padding_case, 128, 192));
  add("line-2^24", std::bind_front(transform_case<double, Value, Value>, Indices{1 << 24}));
  return cases;
}

}  // namespace bench
