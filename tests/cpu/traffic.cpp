#include <gtest/gtest.h>

#include <set>

#include "cpu/memory/line_writer.hpp"
#include "cpu/rig.hpp"

namespace weft::test {
namespace {

using namespace detail::cpu;

TEST(Traffic, PrefetchesReachEveryCacheLineOfTheirRunsAndFewOthers) {
  for (const Index bytes : {16, 64, 128, 129, 256, 320, 512, 1040, 5000}) {
    for (const Index count : {1, 2, 7}) {
      constexpr Index stride = 8192;
      Prefetches list;
      list.add({stride, bytes, stride, count});
      std::set<Index> lines;
      Index steps = 0;
      for (; list.ready(); ++steps) {
        const Walk walk = list.take();
        for (int line = 0; line < step_lines; ++line) {
          lines.insert(address_of(walk.line(line)) / cache_line);
        }
      }
      EXPECT_EQ(steps, list.steps());
      for (Index run = 1; run <= count; ++run) {
        for (Index at = 0; at < bytes; at += cache_line) {
          EXPECT_TRUE(lines.contains((run * stride + at) / cache_line)) << bytes << " " << at;
        }
      }
      EXPECT_LE(std::ssize(lines), count * (bytes / cache_line + 2) + 2) << bytes;
    }
  }
}

TEST(Traffic, ABacklogWritesItsStretchesAndNothingElse) {
  constexpr Index room = 1 << 17;
  struct alignas(cache_line) Memory : std::array<std::byte, room> {};
  const auto source = std::make_unique<Memory>();
  for (Index i = 0; i < room; ++i) (*source)[i] = static_cast<std::byte>(1 + i % 251);
  on_every_target([&] {
    for (int seed = 0; seed < 200; ++seed) {
      Rig rig(seed);
      const auto target = std::make_unique<Memory>();
      const auto expected = std::make_unique<Memory>();
      std::vector<Stretch> list;
      for (Index to = 0, from = cache_line; list.size() < 8;) {
        const bool pieces = rig.below(3) == 0;
        to = pieces ? detail::round_up(to, cache_line) : to + 4 * rig.below(2) * rig.below(40);
        const Index bytes = pieces ? cache_line * (1 + rig.below(12)) : 4 * (1 + rig.below(300));
        const Index count = pieces ? 2 + rig.below(5) : 1;
        const Index stride = bytes + (pieces ? cache_line * rig.below(3) : 0);
        list.push_back({&(*target)[to], &(*source)[from], bytes, count, stride});
        for (Index piece = 0; piece < count; ++piece, to += stride, from += bytes) {
          std::copy_n(&(*source)[from], bytes, &(*expected)[to]);
        }
        from += 4 * rig.below(20);
      }
      Lookahead ahead;
      post_stretches(list.data(), list.data() + list.size(), 100, ahead);
      drain(ahead);
      EXPECT_TRUE(*target == *expected) << "seed " << seed;
    }
  });
}

}  // namespace
}  // namespace weft::test
