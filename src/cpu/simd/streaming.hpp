// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_STREAMING) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_STREAMING
#undef WEFT_CPU_SIMD_STREAMING
#else
#define WEFT_CPU_SIMD_STREAMING
#endif

#include <cstring>
#include <utility>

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

/// Writes what the steps have left of the last piece that is begun. Its ends come last, so that
/// their cache lines have time to arrive. A cache line that it shares with the next stretch is
/// streamed whole.
HWY_INLINE void end_piece(Backlog& backlog) {
  const Stretch& stretch = *backlog.next;
  const Stretch* after = backlog.next + 1;
  const Index piece = backlog.begun - 1;
  std::byte* to = stretch.to + piece * stretch.to_stride;
  const std::byte* from = stretch.from + piece * stretch.bytes;
  const Index bytes = stretch.has_even_pieces() ? 0 : stretch.bytes;
  const Index head = head_bytes(to, bytes);
  Index done = head + (bytes - head) / step_bytes * step_bytes;
  for (; done + cache_line <= bytes; done += cache_line) stream_line(to + done, from + done);
  if (head > 0 && !backlog.continues) std::memcpy(to, from, head);
  const Index tail = bytes - done;
  backlog.continues = tail > 0 && backlog.splices;
  if (backlog.continues) {
    stream_spliced(to + done, from + done, after->from - tail, tail);
  } else if (tail > 0) {
    std::memcpy(to + done, from + done, tail);
  }
  if (backlog.begun < stretch.count) return;
  backlog.next = after;
  backlog.begun = 0;
}

HWY_INLINE void begin_piece(Backlog& backlog) {
  const auto [first, source, bytes, count, to_stride] = *backlog.next;
  if (backlog.next->has_even_pieces()) {
    backlog.to = bytes == step_bytes ? Walk{address_of(first), to_stride}
                                     : Walk{address_of(first), 2 * to_stride, to_stride};
    backlog.from = source;
    backlog.left = count * bytes / step_bytes;
    backlog.begun = count;
    return;
  }
  std::byte* to = first + backlog.begun * to_stride;
  const std::byte* from = source + backlog.begun++ * bytes;
  const Stretch* after = backlog.next + 1;
  // Splicing reads only between the two sources.
  backlog.splices = after != backlog.end && after->to == to + bytes && after->from > from &&
                    std::min(bytes, after->bytes) >= cache_line;
  const Index head = head_bytes(to, bytes);
  if (head > 0 && !backlog.continues) prefetch_line<true>(to);
  if (!backlog.splices && misalignment(to + bytes) > 0) prefetch_line<true>(to + bytes - 1);
  backlog.to = {address_of(to + head)};
  backlog.from = from + head;
  backlog.left = (bytes - head) / step_bytes;
}

HWY_NOINLINE inline void turn_to_next_piece(Backlog& backlog) {
  const Stretch& stretch = *backlog.next;
  // Pieces of whole steps have no ends.
  if (backlog.begun > 0 && backlog.begun < stretch.count && stretch.bytes % step_bytes == 0) {
    ++backlog.begun;
    backlog.to.at += stretch.to_stride - stretch.bytes;
    backlog.left = stretch.bytes / step_bytes;
    return;
  }
  if (backlog.begun > 0) end_piece(backlog);
  if (backlog.next != backlog.end) begin_piece(backlog);
}

HWY_INLINE void write_step(Backlog& backlog) {
  if (HWY_UNLIKELY(backlog.left == 0)) return turn_to_next_piece(backlog);
  --backlog.left;
  const Walk to = backlog.to.take();
  const std::byte* from = std::exchange(backlog.from, backlog.from + step_bytes);
#pragma GCC unroll 4
  for (int line = 0; line < step_lines; ++line)
    stream_line(to.line(line), from + line * cache_line);
}

inline void drain_backlog(Lookahead& ahead) {
  while (ahead.backlog.next != ahead.backlog.end) write_step(ahead.backlog);
}

HWY_INLINE void serve(Lookahead& ahead) {
  int countdown = ahead.countdown;
  do {
    const bool reads = ahead.reads.ready();
    if (reads) read_step(ahead);
    if (ahead.backlog.next == ahead.backlog.end) {
      if (ahead.writes.ready()) {
        const Walk walk = ahead.writes.take();
        ahead.claims ? prefetch_step<true, true>(walk) : prefetch_step<false>(walk);
      } else if (reads) {
        ahead.only_reads = true;
      } else {
        ahead.countdown = ahead.rate = 0;
        return;
      }
    } else if ((ahead.backlog_countdown -= ahead.backlog_rate) < 0) {
      ahead.backlog_countdown += ahead.rate;
      write_step(ahead.backlog);
    }
  } while ((countdown += step_bytes) < 0);
  ahead.countdown = countdown;
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
