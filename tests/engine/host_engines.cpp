#include <gtest/gtest.h>

#include <algorithm>

#include "cpu/checks.hpp"
#include "engine/engine.hpp"

namespace weft::test {
namespace {

class HostEngine : public testing::TestWithParam<Engine> {
  void SetUp() override {
    const auto entry = std::ranges::find(detail::engines(), GetParam(), &detail::EngineEntry::name);
    if (const auto obstacle = entry->obstacle()) GTEST_SKIP() << *obstacle;
  }
};

TEST_P(HostEngine, EveryKindAtShortLengths) { check_every_kind(GetParam()); }

TEST_P(HostEngine, RandomTransformsOnRandomPieces) { check_random_stages(GetParam(), 100); }

TEST_P(HostEngine, LongLines) { check_long_lines(GetParam(), {2 * 1031, 1 << 17}); }

INSTANTIATE_TEST_SUITE_P(Outside, HostEngine, testing::Values(Engine::fftw, Engine::mkl),
                         [](const auto& info) { return name_of(info.param); });

}  // namespace
}  // namespace weft::test
