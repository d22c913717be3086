// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_TRAFFIC) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_TRAFFIC
#undef WEFT_CPU_SIMD_TRAFFIC
#else
#define WEFT_CPU_SIMD_TRAFFIC
#endif

#include <cstring>
#include <utility>

#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

HWY_INLINE Index misalignment(const std::byte* data) { return address_of(data) & (cache_line - 1); }

/// Streams the whole cache lines from byte `done` on, and returns where they end.
HWY_INLINE Index stream_lines(std::byte* to, const std::byte* from, Index done, Index bytes) {
  for (; done + cache_line <= bytes; done += cache_line) {
#pragma GCC unroll 4
    for (Index at = 0; at < cache_line; at += vector_bytes<float>) {
      stream<float>(load<float>(from + done + at), to + done + at);
    }
  }
  return done;
}

inline void stream_bytes(std::byte* to, const std::byte* from, Index bytes) {
  const Index head = std::min(bytes, -misalignment(to) & (cache_line - 1));
  std::memcpy(to, from, head);
  const Index done = stream_lines(to, from, head, bytes);
  std::memcpy(to + done, from + done, bytes - done);
}

HWY_INLINE void write_row(Backlog& backlog) {
  std::byte* to = pointer_to(*backlog.next++ + backlog.offset);
  std::byte* from = std::exchange(backlog.buffer, backlog.buffer + backlog.pitch);
  const Index bytes = backlog.row_bytes;
  Index done = -misalignment(to);
  if (done < 0 && backlog.starts_rows) {
    done = std::min(done + cache_line, bytes);
    std::memcpy(to, from, done);
  }
  done = stream_lines(to, from, done, bytes);
  if (done == bytes) return;
  if (backlog.ends_rows) {
    std::memcpy(to + done, from + done, bytes - done);
  } else {
    std::memcpy(from - cache_line, from + bytes - cache_line, cache_line);
  }
}

inline void drain(Backlog& backlog) {
  while (backlog.next != backlog.end) write_row(backlog);
}

/// Also takes the line away from the caches of the ranks that read it last.
HWY_INLINE void fetch_to_write(const std::byte* data) {
#if HWY_ARCH_X86_64
  // The builtin needs a target flag that Highway does not set.
  asm("prefetchw (%0)" : : "r"(data));
#else
  __builtin_prefetch(data, 1);
#endif
}

/// Returns the credit that is left.
HWY_NOINLINE inline int serve(Lookahead& ahead, int credit) {
  for (; credit >= Lookahead::row_cost; credit -= Lookahead::row_cost) {
    Lookahead::List& list = ahead.input;
    if (list.next == list.end) list = std::exchange(ahead.output, {});
    if (list.next != list.end) {
      const std::byte* row = pointer_to(*list.next++ + list.offset);
      if (list.written) {
        for (Index at = 0; at < list.row_bytes; at += cache_line) fetch_to_write(row + at);
      } else {
        for (Index at = 0; at < list.row_bytes; at += cache_line)
          __builtin_prefetch(row + at, 0, 2);
      }
    } else if (ahead.backlog.next == ahead.backlog.end) {
      ahead.rate = 0;
    }
    if (ahead.backlog.next != ahead.backlog.end) write_row(ahead.backlog);
  }
  return credit;
}

/// Keeps a kernel's credit in a register, where no store through a vector can change it.
class Pace {
 public:
  HWY_INLINE explicit Pace(Lookahead& ahead) : ahead_(ahead), credit_(ahead.credit) {}
  HWY_INLINE ~Pace() { ahead_.credit = credit_; }

  /// Once for each butterfly.
  HWY_INLINE void step() {
    credit_ += ahead_.rate;
    if (credit_ >= Lookahead::row_cost) credit_ = serve(ahead_, credit_);
  }

 private:
  Lookahead& ahead_;
  int credit_;
};

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
