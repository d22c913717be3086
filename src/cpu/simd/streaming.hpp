// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_STREAMING) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_STREAMING
#undef WEFT_CPU_SIMD_STREAMING
#else
#define WEFT_CPU_SIMD_STREAMING
#endif

#include <cstring>

#include "cpu/kernels.hpp"
#include "cpu/simd/vectors.hpp"

// Prefetches, and writes past the caches. Only whole cache lines are streamed; the ends of a run
// are plain stores.

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

HWY_INLINE Index misalignment(const std::byte* data) { return address_of(data) & (cache_line - 1); }

HWY_INLINE void stream_line(std::byte* to, const std::byte* from) {
#pragma GCC unroll 4
  for (Index at = 0; at < cache_line; at += vector_bytes<float>) {
    stream<float>(load<float>(from + at), to + at);
  }
}

/// The bytes before the first whole cache line.
HWY_INLINE Index head_bytes(const std::byte* to, Index bytes) {
  return std::min(bytes, -misalignment(to) & (cache_line - 1));
}

inline void stream_bytes(std::byte* to, const std::byte* from, Index bytes) {
  Index done = head_bytes(to, bytes);
  std::memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line) stream_line(to + done, from + done);
  std::memcpy(to + done, from + done, bytes - done);
}

inline void stream_rows(const RowPieces& given, Lookahead& ahead) {
  const RowPieces pieces = given;
  const auto legs = static_cast<int>(pieces.bytes / (2 * vector_bytes<float>));
  for (Index row = 0; row < pieces.count; ++row) {
    std::byte* to = pieces.to + row * pieces.to_stride;
    std::byte* from = pieces.from + row * pieces.from_stride;
    pace(ahead, legs);
    Index done = pieces.starts ? head_bytes(to, pieces.bytes) : -misalignment(to);
    if (pieces.starts) std::memcpy(to, from, done);
    for (; done + cache_line <= pieces.bytes; done += cache_line)
      stream_line(to + done, from + done);
    if (pieces.ends) {
      std::memcpy(to + done, from + done, pieces.bytes - done);
    } else {
      std::memcpy(from - cache_line, from + pieces.bytes - cache_line, cache_line);
    }
  }
}

/// Streams a cache line whose first `split` bytes come from `low`, and the others from `high`.
HWY_INLINE void stream_spliced(std::byte* to, const std::byte* low, const std::byte* high,
                               Index split) {
  static constexpr std::array<std::int32_t, 32> ones{-1, -1, -1, -1, -1, -1, -1, -1,
                                                     -1, -1, -1, -1, -1, -1, -1, -1};
  const auto* masks = reinterpret_cast<const std::byte*>(ones.data()) + cache_line - split;
#pragma GCC unroll 4
  for (Index at = 0; at < cache_line; at += vector_bytes<float>) {
    stream<float>(
        hn::IfVecThenElse(load<float>(masks + at), load<float>(low + at), load<float>(high + at)),
        to + at);
  }
}

/// The ends of a stretch come last, so that their cache lines have time to arrive. A cache line
/// that it shares with the next stretch is streamed whole.
HWY_INLINE void write_step(Backlog& backlog) {
  const auto [to, from, bytes] = *backlog.next;
  const Stretch* after = backlog.next + 1;
  // Splicing reads only between the two sources.
  const bool goes_on = after != backlog.end && after->to == to + bytes && after->from > from &&
                       std::min(bytes, after->bytes) >= cache_line;
  const Index head = head_bytes(to, bytes);
  const bool writes_head = head > 0 && !backlog.continues;
  if (backlog.streamed == 0) {
    if (writes_head) prefetch_line<true>(to);
    if (!goes_on && misalignment(to + bytes) > 0) prefetch_line<true>(to + bytes - 1);
  }
  Index done = head + backlog.streamed;
  const Index stop = std::min(done + Lookahead::step_bytes, bytes);
  for (; done + cache_line <= stop; done += cache_line) stream_line(to + done, from + done);
  backlog.streamed = done - head;
  if (done + cache_line <= bytes) return;
  if (writes_head) std::memcpy(to, from, head);
  if (const Index tail = bytes - done; tail > 0 && goes_on) {
    stream_spliced(to + done, from + done, after->from - tail, tail);
  } else if (tail > 0) {
    std::memcpy(to + done, from + done, tail);
  }
  backlog = {after, backlog.end, 0, goes_on};
}

inline void drain_backlog(Lookahead& ahead) {
  while (ahead.backlog.next != ahead.backlog.end) write_step(ahead.backlog);
}

/// What is read stays out of the L1 cache, as it is far ahead. Tells whether anything was left.
template <bool Write>
HWY_INLINE bool prefetch_step(Prefetches& prefetches) {
  if (prefetches.next == prefetches.count) return false;
  Prefetches::Runs& runs = prefetches.list[prefetches.next];
  const std::byte* first = pointer_to(runs.first + prefetches.done);
  if ((prefetches.done += Lookahead::step_bytes) >= runs.bytes) {
    prefetches.done = 0;
    runs.first += runs.stride;
    if (--runs.count == 0) ++prefetches.next;
  }
#pragma GCC unroll 8
  for (Index at = 0; at < Lookahead::step_bytes; at += cache_line)
    Write ? prefetch_line<true>(first + at) : __builtin_prefetch(first + at, 0, 2);
  return true;
}

HWY_INLINE void serve(Lookahead& ahead) {
  do {
    ahead.countdown += Lookahead::pause;
    const bool reads = prefetch_step<false>(ahead.reads);
    if (ahead.backlog.next != ahead.backlog.end) {
      if ((ahead.backlog_countdown -= ahead.backlog_rate) >= 0) continue;
      ahead.backlog_countdown += ahead.rate;
      write_step(ahead.backlog);
    } else if (!prefetch_step<true>(ahead.writes) && !reads) {
      ahead.countdown = ahead.rate = 0;
    }
  } while (ahead.countdown < 0);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
