#include "plan_cache.hpp"

#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <list>
#include <mutex>
#include <numbers>
#include <string>
#include <thread>
#include <unordered_set>

#include "weft/error.hpp"
#include "weft/plan.hpp"

namespace weft::python {
namespace {

constexpr std::size_t most_plans = 1024;
constexpr std::size_t most_bytes = std::size_t{1} << 30;
// Fresh pages cost more than a small plan does. So few of those are kept until their second use,
// and a loop over many lengths plans in the same memory.
constexpr int most_on_trial = 4;
constexpr std::size_t largest_on_trial = std::size_t{1} << 20;
constexpr std::size_t most_remembered = std::size_t{1} << 14;

void add_weights(std::vector<Operation>& operations, const Options& options, const Indices& shape,
                 bool spectral, int power) {
  for (int axis = 0; axis < shape.size() && power != 0; ++axis) {
    const Kind kind = options.kinds[axis];
    const Index count = spectral && kind == Kind::rfft ? shape[axis] / 2 + 1 : shape[axis];
    const auto weight = [&](Index i) { return adjoint_weight(kind, shape[axis], spectral, i); };
    if (weight(0) == 1 && weight(count / 2) == 1 && weight(count - 1) == 1) continue;
    MultiplyAxis multiply{axis, {}};
    for (Index i = 0; i < count; ++i) multiply.factors.emplace_back(std::pow(weight(i), power));
    operations.emplace_back(std::move(multiply));
  }
}

/// Takes the first word off the text.
std::string_view read_word(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

Index read_number(std::string_view& words) {
  const std::string_view word = read_word(words);
  Index number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

/// A plan's workspace serves one stream at a time, and CUDA's handle 2 is a stream for each thread.
struct Place {
  explicit Place(Stream given) : stream(given) {
    if (reinterpret_cast<std::uintptr_t>(given) == 2) thread = std::this_thread::get_id();
  }
  bool operator==(const Place&) const = default;

  Stream stream;
  std::thread::id thread;
};

struct Entry {
  std::size_t hash;
  std::string text;
  Place place;
  Plan plan;
  Direction direction;
  std::size_t bytes = plan.workspace_bytes() + plan.scratch_bytes();
  bool on_trial = plan.device() == Device::cpu && bytes <= largest_on_trial;
};

Entry make_entry(std::string_view text, Stream stream) {
  std::string_view words = text;
  Options options;
  options.require_device = read_word(words) != "cpu";
  options.device = options.require_device ? Device::gpu : Device::cpu;
  const auto type = parse<ElementType>(read_word(words));
  options.norm = parse<Norm>(read_word(words));
  const bool forward = read_word(words) == "forward";
  const Direction direction = forward ? Direction::forward : Direction::backward;
  options.direction = direction;
  const auto power = static_cast<int>(read_number(words));
  options.threads = static_cast<int>(read_number(words));

  Indices shape;
  while (!words.empty()) {
    options.kinds.push_back(parse<Kind>(read_word(words)));
    (forward ? options.output : options.input).order.push_back(shape.size());
    shape.push_back(read_number(words));
    (forward ? options.input : options.output).strides.push_back(read_number(words));
  }
  Operations& operations = forward ? options.forward : options.backward;
  add_weights(operations.load, options, shape, !forward, power);
  add_weights(operations.store, options, shape, forward, -power);
  return {std::hash<std::string_view>()(text), std::string(text), Place(stream),
          Plan(MPI_COMM_SELF, shape, type, options), direction};
}

/// A thread takes a plan out while it runs it, so that none waits for another. Entries are
/// destroyed outside the lock.
class Cache {
 public:
  using Entries = std::list<Entry>;

  /// Never destroyed, because CUDA may be gone by then.
  static Cache& instance() {
    static Cache* const cache = new Cache;
    return *cache;
  }

  /// One entry or none.
  Entries take(std::string_view text, Stream stream) {
    const std::size_t hash = std::hash<std::string_view>()(text);
    const Place place(stream);
    Entries taken;
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.hash == hash && entry.place == place && entry.text == text;
    });
    if (found == entries_.end()) return taken;
    found->on_trial = false;
    move(found, taken);
    return taken;
  }

  /// The latest plan stays, however large it is.
  void put(Entries& taken) {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    bytes_ += taken.front().bytes;
    entries_.splice(entries_.begin(), taken);
    if (entries_.front().on_trial) start_trial(evicted);
    while (entries_.size() > most_plans || (bytes_ > most_bytes && entries_.size() > 1)) {
      move(std::prev(entries_.end()), evicted);
    }
  }

  void clear() {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    evicted.swap(entries_);
    tried_.clear();
    bytes_ = 0;
  }

  CacheSize size() {
    const std::lock_guard lock(mutex_);
    return {entries_.size(), bytes_};
  }

 private:
  Cache() {
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  void start_trial(Entries& evicted) {
    if (tried_.size() >= most_remembered) tried_.clear();
    entries_.front().on_trial = tried_.insert(entries_.front().hash).second;
    int count = 0;
    const auto oldest = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.on_trial && ++count > most_on_trial; });
    if (oldest != entries_.end()) move(oldest, evicted);
  }

  void move(Entries::iterator entry, Entries& to) {
    bytes_ -= entry->bytes;
    to.splice(to.end(), entries_, entry);
  }

  std::mutex mutex_;
  /// The latest first.
  Entries entries_;
  /// The hashes of the plans that have been on trial.
  std::unordered_set<std::size_t> tried_;
  std::size_t bytes_ = 0;
};

void run(Cache::Entries taken, const void* source, void* destination, Stream stream) {
  Entry& entry = taken.front();
  try {
    if (entry.direction == Direction::forward) {
      entry.plan.forward(source, destination, {.stream = stream});
    } else {
      entry.plan.backward(source, destination, {.stream = stream});
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) Cache::instance().put(taken);
    throw;
  }
  Cache::instance().put(taken);
}

}  // namespace

double adjoint_weight(Kind kind, Index length, bool spectral, Index index) {
  const bool first = index == 0;
  const bool last = index == length - 1;
  if (kind == Kind::rfft || kind == Kind::r2hc || kind == Kind::hc2r) {
    const bool halved = spectral != (kind == Kind::hc2r);
    return halved && !first && 2 * index != length ? 1 / std::numbers::sqrt2 : 1;
  }
  const bool weighted = kind == Kind::dct1 ? first || last
                        : kind == (spectral ? Kind::dct2 : Kind::dct3)
                            ? first
                            : kind == (spectral ? Kind::dst2 : Kind::dst3) && last;
  return weighted ? std::numbers::sqrt2 : 1;
}

std::optional<Resized> resize_transform(std::string_view text, const Indices& shape,
                                        const Indices& strides) {
  std::string_view words = text;
  for (int skipped = 0; skipped < 3; ++skipped) read_word(words);
  const bool forward = read_word(words) == "forward";
  for (int skipped = 0; skipped < 2; ++skipped) read_word(words);
  Resized resized{std::string(text.substr(0, text.size() - words.size() - 1)), shape};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const std::string_view kind = read_word(words);
    for (int skipped = 0; skipped < 2; ++skipped) read_word(words);
    Index length = shape[axis];
    if (length < (kind == "none" ? 1 : 2)) return std::nullopt;
    if (kind == "rfft" && !forward) length = 2 * (length - 1);
    if (kind == "rfft") resized.result[axis] = forward ? length / 2 + 1 : length;
    resized.text.append(" ").append(kind).append(" ").append(std::to_string(length));
    resized.text.append(" ").append(std::to_string(strides[axis]));
  }
  return resized;
}

bool run_cached(std::string_view text, const void* source, void* destination, Stream stream) {
  Cache::Entries taken = Cache::instance().take(text, stream);
  if (taken.empty()) return false;
  run(std::move(taken), source, destination, stream);
  return true;
}

void run_transform(std::string_view text, const void* source, void* destination, Stream stream) {
  if (run_cached(text, source, destination, stream)) return;
  Cache::Entries made;
  try {
    made.push_back(make_entry(text, stream));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory || plan_cache_size().plans == 0) throw;
    clear_plan_cache();
    made.push_back(make_entry(text, stream));
  }
  run(std::move(made), source, destination, stream);
}

void clear_plan_cache() { Cache::instance().clear(); }

CacheSize plan_cache_size() { return Cache::instance().size(); }

}  // namespace weft::python
