// Compiled once for each instruction set, so the guard toggles.
#if defined(WEFT_CPU_SIMD_STREAMING) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_CPU_SIMD_STREAMING
#undef WEFT_CPU_SIMD_STREAMING
#else
#define WEFT_CPU_SIMD_STREAMING
#endif

#include <cstring>

#include "cpu/simd/vectors.hpp"

// Writes past the caches. Only whole cache lines are streamed; the ends of a run are plain stores.

HWY_BEFORE_NAMESPACE();
namespace weft::detail::cpu::HWY_NAMESPACE {

HWY_INLINE Index misalignment(const std::byte* data) { return address_of(data) & (cache_line - 1); }

/// Also takes the line away from the caches of the ranks that read it last.
HWY_INLINE void fetch_to_write(const std::byte* data) {
#if HWY_ARCH_X86_64
  // The builtin needs a target flag that Highway does not set.
  asm volatile("prefetchw (%0)" : : "r"(data));
#else
  __builtin_prefetch(data, 1);
#endif
}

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

/// Makes cache lines whose first `split` bytes come from one place, and the others from another.
class LineSplicer {
 public:
  HWY_INLINE explicit LineSplicer(Index split) {
    static constexpr std::array<std::int32_t, 32> ones{-1, -1, -1, -1, -1, -1, -1, -1,
                                                       -1, -1, -1, -1, -1, -1, -1, -1};
    const auto* masks = reinterpret_cast<const std::byte*>(ones.data()) + cache_line - split;
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) masks_[i] = load<float>(masks + i * vector_bytes<float>);
  }

  template <bool Stream>
  HWY_INLINE void write(std::byte* to, const std::byte* low, const std::byte* high) const {
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) {
      const Index at = i * vector_bytes<float>;
      const Vector<float> value =
          hn::IfVecThenElse(masks_[i], load<float>(low + at), load<float>(high + at));
      Stream ? stream<float>(value, to + at) : store<float>(value, to + at);
    }
  }

 private:
  static constexpr int vectors = cache_line / vector_bytes<float>;
  Vector<float> masks_[vectors];
};

/// The ends of a stretch come last, so that their cache lines have time to arrive. A cache line
/// that it shares with the next stretch is streamed whole.
HWY_INLINE void write_step(StretchBacklog& backlog) {
  const auto [to, from, bytes] = *backlog.next;
  const Stretch* after = backlog.next + 1;
  // Splicing reads only between the two sources.
  const bool goes_on = after != backlog.end && after->to == to + bytes && after->from > from &&
                       std::min(bytes, after->bytes) >= cache_line;
  const Index head = head_bytes(to, bytes);
  const bool writes_head = head > 0 && !backlog.continues;
  if (backlog.streamed == 0) {
    if (writes_head) fetch_to_write(to);
    if (!goes_on && misalignment(to + bytes) > 0) fetch_to_write(to + bytes - 1);
  }
  Index done = head + backlog.streamed;
  const Index stop = std::min(done + StretchBacklog::step_bytes, bytes);
  for (; done + cache_line <= stop; done += cache_line) stream_line(to + done, from + done);
  backlog.streamed = done - head;
  if (done + cache_line <= bytes) return;
  if (writes_head) std::memcpy(to, from, head);
  if (const Index tail = bytes - done; tail > 0 && goes_on) {
    LineSplicer(tail).write<true>(to + done, from + done, after->from - tail);
  } else if (tail > 0) {
    std::memcpy(to + done, from + done, tail);
  }
  backlog = {after, backlog.end, 0, goes_on};
}

HWY_NOINLINE inline void write_any_row(const RowBacklog& backlog, std::byte* to) {
  const Index split = misalignment(to);
  const Index bytes = backlog.row_bytes;
  const Index piece = backlog.piece_bytes;
  constexpr int rows_ahead = 8;
  if ((backlog.starts_rows || backlog.ends_rows) && backlog.end - backlog.next > rows_ahead) {
    const std::byte* later = pointer_to(backlog.next[rows_ahead] + backlog.offset);
    if (backlog.starts_rows && misalignment(later) > 0) fetch_to_write(later);
    if (backlog.ends_rows && misalignment(later + bytes) > 0) fetch_to_write(later + bytes - 1);
  }
  const Index at = backlog.at - split;
  const std::byte* const* slot = backlog.slots.data();
  const std::byte* low = slot[0] + at + piece;
  const std::byte* high = slot[1] + at;
  const LineSplicer splicer(split);
  Index done = -split;
  Index within = 0;
  const auto advance = [&] {
    done += cache_line;
    within += cache_line;
    low = high += cache_line;
    if (within < piece) return;
    within = 0;
    high = (++slot)[1] + at;
  };
  if (backlog.starts_rows && split > 0) {
    std::memcpy(to, high + split, std::min(cache_line - split, bytes));
    advance();
  }
  for (; done + cache_line <= bytes; advance()) splicer.write<true>(to + done, low, high);
  if (!backlog.ends_rows || done >= bytes) return;
  std::byte line[cache_line];
  splicer.write<false>(line, low, high);
  std::memcpy(to + done, line, bytes - done);
}

/// Writes the next row if it has the usual length and starts on a cache line.
HWY_INLINE bool write_usual_row(RowBacklog& backlog) {
  const Address* next = backlog.next;
  if (next >= backlog.usual_end) return false;
  std::byte* to = pointer_to(*next + backlog.offset);
  if (misalignment(to) != 0) return false;
  const Index at = backlog.at;
  backlog.at = at + backlog.piece_bytes;
  backlog.next = next + 1;
#pragma GCC unroll 4
  for (int line = 0; line < RowBacklog::usual_lines; ++line) {
    stream_line(to + line * cache_line, backlog.lines[line] + at);
  }
  return true;
}

HWY_INLINE void write_row(RowBacklog& backlog) {
  if (write_usual_row(backlog)) return;
  std::byte* to = pointer_to(*backlog.next + backlog.offset);
  if (backlog.next < backlog.usual_end && !backlog.starts_rows && !backlog.ends_rows) {
    const Index split = misalignment(to);
    const Index at = backlog.at - split;
    const LineSplicer splicer(split);
#pragma GCC unroll 4
    for (int line = 0; line < RowBacklog::usual_lines; ++line) {
      splicer.write<true>(to - split + line * cache_line, backlog.before[line] + at,
                          backlog.lines[line] + at);
    }
  } else {
    write_any_row(backlog, to);
  }
  backlog.at += backlog.piece_bytes;
  ++backlog.next;
}

inline void drain_backlogs(Lookahead& ahead) {
  while (ahead.rows.next != ahead.rows.end) write_row(ahead.rows);
  while (ahead.stretches.next != ahead.stretches.end) write_step(ahead.stretches);
}

}  // namespace weft::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
