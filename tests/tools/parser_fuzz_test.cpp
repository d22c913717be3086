#include <gtest/gtest.h>

#include "problem.hpp"
#include "support/fuzz.hpp"

namespace weft::command {
namespace {

using test::fuzz;

constexpr int fuzz_rounds = 20000;

TEST(ParserFuzz, AcceptedShapeIsPositiveAndReadsBack) {
  fuzz("256x31x4096", fuzz_rounds, [](const std::string& text) {
    const Indices shape = parse_extents("--shape", text);
    ASSERT_LE(shape.size(), max_dimensions);
    for (const Index extent : shape) ASSERT_GT(extent, 0);
    ASSERT_NO_THROW(shape.product());
    ASSERT_EQ(parse_extents("--shape", to_string(shape)), shape);
  });
}

TEST(ParserFuzz, AcceptedKindsCoverEveryAxis) {
  fuzz("dct2,rfft,none", fuzz_rounds,
       [](const std::string& text) { ASSERT_EQ(parse_kinds(text, 3).size(), 3); });
}

}  // namespace
}  // namespace weft::command
