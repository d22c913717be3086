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
  Pacer pace(ahead);
  const RowPieces pieces = given;
  const auto legs = static_cast<int>(pieces.bytes / (2 * vector_bytes<float>));
  for (Index row = 0; row < pieces.count; ++row) {
    std::byte* to = pieces.to + row * pieces.to_stride;
    std::byte* from = pieces.from + row * pieces.from_stride;
    pace(legs);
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

HWY_INLINE void write_pieces(Backlog& backlog) {
  const Stretch stretch = *backlog.next;
  Index piece = backlog.streamed;
  const Index stop = std::min(piece * stretch.piece_bytes + Lookahead::step_bytes, stretch.bytes);
  for (Index done = piece * stretch.piece_bytes; done < stop; ++piece) {
    std::byte* to = stretch.to + piece * stretch.piece_stride;
    for (Index at = 0; at < stretch.piece_bytes; at += cache_line, done += cache_line) {
      stream_line(to + at, stretch.from + done);
    }
  }
  backlog.streamed = piece;
  if (piece * stretch.piece_bytes == stretch.bytes) backlog = {backlog.next + 1, backlog.end};
}

/// The ends of a stretch come last, so that their cache lines have time to arrive. A cache line
/// that it shares with the next stretch is streamed whole.
HWY_INLINE void write_step(Backlog& backlog) {
  const auto [to, from, bytes, piece_bytes, piece_stride] = *backlog.next;
  if (piece_bytes > 0) return write_pieces(backlog);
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

/// Unless it is `Near`, it stays out of the L1 cache. Tells whether anything was left.
template <bool Near, bool Write = false>
HWY_INLINE bool prefetch_bytes(Prefetches& prefetches, Index bytes) {
  if (prefetches.next == prefetches.count) return false;
  Prefetches::Runs& runs = prefetches.list[prefetches.next];
  auto [first, length, stride, count] = runs;
  Index done = prefetches.done;
  for (; bytes > 0; bytes -= Prefetches::unit_bytes) {
#pragma GCC unroll 2
    for (Index at = 0; at < Prefetches::unit_bytes; at += cache_line) {
      const std::byte* line = pointer_to(first + done + at);
      Near ? prefetch_line<Write>(line) : __builtin_prefetch(line, 0, 2);
    }
    if ((done += Prefetches::unit_bytes) < length) continue;
    done = 0;
    first += stride;
    if (--count == 0) break;
  }
  runs.first = first;
  runs.count = count;
  prefetches.done = done;
  if (count == 0) ++prefetches.next;
  return true;
}

HWY_INLINE void serve(Lookahead& ahead) {
  const int pauses = (Lookahead::pause - 1 - ahead.countdown) / Lookahead::pause;
  const Index bytes = pauses * Lookahead::step_bytes;
  ahead.countdown += pauses * Lookahead::pause;
  const bool reads = ahead.drops ? prefetch_bytes<true>(ahead.reads, bytes)
                                 : prefetch_bytes<false>(ahead.reads, bytes);
  if (ahead.backlog.next == ahead.backlog.end) {
    const bool writes = ahead.claims ? prefetch_bytes<true, true>(ahead.writes, bytes)
                                     : prefetch_bytes<false>(ahead.writes, bytes);
    if (!writes && !reads) ahead.countdown = ahead.rate = 0;
    return;
  }
  int countdown = ahead.backlog_countdown - pauses * ahead.backlog_rate;
  for (; countdown < 0 && ahead.backlog.next != ahead.backlog.end; countdown += ahead.rate) {
    write_step(ahead.backlog);
  }
  ahead.backlog_countdown = countdown;
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
