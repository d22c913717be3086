// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_TRAFFIC) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_TRAFFIC
#undef WEFT_CPU_SIMD_TRAFFIC
#else
#define WEFT_CPU_SIMD_TRAFFIC
#endif

#include "cpu/simd/streaming.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

constexpr Index fetch_bytes = std::max(2 * vector_bytes<float>, cache_line);

/// Fetches the next `Count` entries, and tells whether there were any.
template <int Count, bool Written>
HWY_INLINE bool fetch_next(Fetches& fetches, const Address*& next) {
  static_assert(Count <= Fetches::overrun);
  if (next >= fetches.end) {
    if (fetches.rounds == 0) return false;
    --fetches.rounds;
    fetches.offset += fetches.step;
    next = fetches.first;
  }
  const Index offset = fetches.offset;
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) {
    const std::byte* data = pointer_to(next[i]) + offset;
    for (Index at = 0; at < fetch_bytes; at += cache_line) {
      Written ? fetch_to_write(data + at) : __builtin_prefetch(data + at, 0, 2);
    }
  }
  next += Count;
  return true;
}

/// Tells whether there was one.
HWY_NOINLINE inline bool do_chore(Lookahead& ahead) {
  if (ahead.rows.next != ahead.rows.end) {
    write_row(ahead.rows);
  } else if (ahead.stretches.next != ahead.stretches.end) {
    write_step(ahead.stretches);
  } else {
    return fetch_next<Lookahead::claims_per_chore, true>(ahead.claims, ahead.claims.next);
  }
  return true;
}

/// Serves a `Lookahead` from a kernel whose steps take `Legs` each. It keeps what changes often in
/// registers, where no store through a vector can reach it.
template <int Legs>
class Pace {
 public:
  HWY_INLINE explicit Pace(Lookahead& ahead)
      : ahead_(ahead),
        next_(ahead.input.next),
        fetch_gain_(Legs * ahead.fetch_rate),
        chore_gain_(Legs * ahead.chore_rate),
        fetch_debt_(ahead.fetch_debt),
        chore_debt_(ahead.chore_debt) {}
  HWY_INLINE ~Pace() {
    ahead_.input.next = next_;
    ahead_.fetch_debt = fetch_debt_;
    ahead_.chore_debt = chore_debt_;
  }

  HWY_INLINE void step() {
    constexpr int fetches = (Legs + 1) / 2;
    if ((fetch_debt_ -= fetch_gain_) < 0) {
      fetch_debt_ += fetches * Lookahead::whole;
      fetch_next<fetches, false>(ahead_.input, next_);
    }
    if ((chore_debt_ -= chore_gain_) >= 0) return;
    do {
      chore_debt_ += Lookahead::whole;
      if (HWY_LIKELY(write_usual_row(ahead_.rows)) || do_chore(ahead_)) continue;
      chore_debt_ = chore_gain_ = ahead_.chore_rate = 0;
    } while (HWY_UNLIKELY(chore_debt_ < 0));
  }

 private:
  Lookahead& ahead_;
  const Address* next_;
  int fetch_gain_;
  int chore_gain_;
  int fetch_debt_;
  int chore_debt_;
};

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
