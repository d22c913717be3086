#include "weft/power_spectrum.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "device/gpus.hpp"
#include "plan/schedulers/transform_scheduler.hpp"
#include "program/shell_tally.hpp"
#include "schedule/problem/shells.hpp"
#include "weft/memory.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using detail::OrderlessSum;

constexpr std::size_t words_per_sum = OrderlessSum::places + 3;

/// Collective. Adds up the ranks' sums. `words` has room for `words_per_sum` each.
void add_over_ranks(detail::Channel& channel, std::span<OrderlessSum> sums,
                    std::span<Index> words) {
  if (channel.size() == 1) return;
  std::ranges::transform(sums, words.begin(), &OrderlessSum::top);
  channel.maximum(words.first(sums.size()));
  for (std::size_t number = 0; number < sums.size(); ++number) sums[number].raise(words[number]);
  auto word = words.begin();
  for (const OrderlessSum& sum : sums) {
    word = std::ranges::copy(sum.special, std::ranges::copy(sum.digits, word).out).out;
  }
  channel.sum(words.first(sums.size() * words_per_sum));
  word = words.begin();
  for (OrderlessSum& sum : sums) {
    for (Index& digit : sum.digits) digit = *word++;
    for (bool& special : sum.special) special = *word++ != 0;
  }
}

std::unique_ptr<detail::Job> make_job(MPI_Comm comm, const Indices& shape, ElementType type,
                                      const Shells& shells, const Options& options) {
  return detail::Job::make(comm, options, [&](const detail::Channel& channel) {
    detail::Problem problem =
        make_problem(shape, type, detail::problem_options(options), {}, channel.cartesian_grid());
    add_shells(problem, shells);
    return std::make_unique<detail::TransformScheduler>(std::move(problem), channel.size());
  });
}

}  // namespace

struct PowerSpectrum::Sums {
  Sums(const detail::Problem& problem, const detail::Resources& resources)
      : edges(problem.shells.value().edges),
        shells(std::ssize(edges) - 1),
        cross_fields(problem.shells.value().cross ? problem.options.batch : 0),
        totals(rows_of_sums(problem) * shells),
        words(totals.size() * words_per_sum),
        values(problem.options.batch * std::max<Index>(cross_fields, 1) * shells) {
    if (resources.device.device == Device::gpu) {
      if constexpr (detail::built_for_gpus)
        pinned = detail::allocate_pinned(totals.size() * sizeof(double));
    } else {
      tally.emplace(resources.threads, totals.size(), cross_fields > 0 ? totals.size() : shells);
    }
    detail::ShellCensus census =
        count_modes(problem, resources.channel->rank(), resources.channel->size());
    counts = std::move(census.counts);
    wavenumbers = std::move(census.wavenumbers);
  }

  /// Collective.
  void finish_census(detail::Channel& channel) {
    channel.sum(counts);
    for (Index shell = 0; shell < shells; ++shell) totals[shell].add(wavenumbers[shell]);
    add_over_ranks(channel, std::span(totals).first(shells), words);
    for (Index shell = 0; shell < shells; ++shell) {
      wavenumbers[shell] = totals[shell].value() / std::max<double>(counts[shell], 1);
    }
  }

  /// Takes this rank's sums, and leaves zeros for the next call.
  void collect(Stream stream) {
    std::ranges::fill(totals, OrderlessSum{});
    if (tally) return tally->move_to(totals);
    synchronize(stream);
    auto* sum = static_cast<double*>(pinned.get());
    for (OrderlessSum& total : totals) total.add(std::exchange(*sum++, 0));
  }

  void spell_out() {
    if (cross_fields == 0) std::ranges::transform(totals, values.begin(), &OrderlessSum::value);
    auto total = totals.begin();
    for (Index a = 0; a < cross_fields; ++a) {
      for (Index b = a; b < cross_fields; ++b) {
        for (Index shell = 0; shell < shells; ++shell) {
          values[(a * cross_fields + b) * shells + shell] =
              values[(b * cross_fields + a) * shells + shell] = (total++)->value();
        }
      }
    }
  }

  std::vector<double> edges;
  Index shells;
  Index cross_fields;
  std::vector<OrderlessSum> totals;
  std::vector<Index> words;
  std::vector<double> values;
  std::vector<Index> counts;
  std::vector<double> wavenumbers;
  std::optional<detail::ShellTally> tally;
  /// A GPU adds to host memory, which saves each call a fill and a copy.
  std::shared_ptr<void> pinned;
  bool zeroed = false;
};

PowerSpectrum::PowerSpectrum(MPI_Comm comm, const Indices& shape, ElementType type,
                             const Shells& shells, const Options& options)
    : PlanBase(make_job(comm, shape, type, shells, options)) {
  const detail::Resources& resources = job().resources();
  const detail::DeviceScope scope(resources.device);
  resources.channel->guard([&] {
    sums_ = std::make_shared<Sums>(transform_scheduler(job()).problem(), resources);
    sums_->finish_census(*resources.channel);
  });
}

const std::vector<double>& PowerSpectrum::execute(const Buffer& input, const Call& call) {
  const detail::Resources& resources = job().resources();
  detail::Channel& channel = *resources.channel;
  const detail::Turn turn(channel.size());
  const detail::DeviceScope scope(resources.device);
  Sums& sums = *sums_;
  Stream stream = call.stream.value_or(this->stream());
  // A call that failed may have left something.
  std::exception_ptr failure = detail::exception_of([&] {
    if (!std::exchange(sums.zeroed, false)) sums.collect(stream);
  });
  job().execute(0, input, sums.tally ? static_cast<void*>(&*sums.tally) : sums.pinned.get(), call);
  channel.guard([&] {
    if (failure) std::rethrow_exception(failure);
    sums.collect(stream);
    sums.zeroed = true;
    add_over_ranks(channel, sums.totals, sums.words);
  });
  sums.spell_out();
  return sums.values;
}

const PowerSpectrum::Sums& PowerSpectrum::sums() const {
  if (!sums_) detail::refuse("the plan has been moved from");
  return *sums_;
}

const std::vector<double>& PowerSpectrum::edges() const { return sums().edges; }
const std::vector<Index>& PowerSpectrum::counts() const { return sums().counts; }
const std::vector<double>& PowerSpectrum::mean_wavenumbers() const { return sums().wavenumbers; }
std::size_t PowerSpectrum::size() const { return sums().values.size(); }

}  // namespace weft::inline WEFT_ABI
