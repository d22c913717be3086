#include "cpu/memory/caches.hpp"

#include <unistd.h>

#include <numeric>

namespace weft::detail::cpu {
namespace {

Caches find_caches() {
  // Some systems do not tell.
  const auto size = [](int name, Index usual) { return sysconf(name) > 0 ? sysconf(name) : usual; };
#ifdef __x86_64__
  const bool amd = __builtin_cpu_is("amd");
  const bool avx512 = __builtin_cpu_supports("avx512f");
#else
  const bool amd = false;
  const bool avx512 = false;
#endif
  return {size(_SC_LEVEL2_CACHE_SIZE, 1 << 20), size(_SC_LEVEL3_CACHE_SIZE, 32 << 20), amd,
          amd && avx512};
}

}  // namespace

const Caches& caches() {
  static const Caches found = find_caches();
  return found;
}

bool crowds_caches(Index stride, Index count) {
  constexpr Index way_bytes = 64 << 10;
  constexpr Index ways = 8;
  // AMD's cores take the misses in one set of the L1 cache at less than half the usual rate.
  if (caches().amd && stride % 2048 == 0 && count > ways) return true;
  return stride % 1024 == 0 && count > ways * (way_bytes / std::gcd(stride, way_bytes));
}

}  // namespace weft::detail::cpu
