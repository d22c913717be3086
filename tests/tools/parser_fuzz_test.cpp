#include <gtest/gtest.h>

#include <random>

#include "npy_header.hpp"
#include "problem.hpp"
#include "weft/error.hpp"

namespace weft::command {
namespace {

constexpr int fuzz_rounds = 20000;

/// A few random edits, many of them with the grammar's own tokens.
std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> tokens{
      "0", "-",  "9223372036854775807", "4294967296", ",",    "x",    "(",    ")",   "'", "[", "}",
      " ", "1,", "'shape': (), ",       "L",          "True", "rfft", "\xff", {'\0'}};
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t position = random() % (text.size() + 1);
    const std::string put = random() % 4 == 0 ? std::string(1, static_cast<char>(random()))
                                              : tokens[random() % tokens.size()];
    text.replace(position, random() % 16 == 0 ? text.size() : random() % 3,
                 random() % 4 == 0 ? "" : put);
  }
  return text;
}

/// `check` may refuse an input by throwing `Error`, and must not crash or throw anything else.
template <class Check>
void fuzz(const std::string& valid, const Check& check) {
  std::mt19937 random(2024);
  int refused = 0;
  for (int round = 0; round < fuzz_rounds; ++round) {
    try {
      check(mutated(valid, random));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, fuzz_rounds / 10);
  EXPECT_LT(refused, fuzz_rounds - 50);
}

TEST(ParserFuzz, AcceptedHeaderLiesInsideItsFile) {
  constexpr Index file_bytes = 100000;
  fuzz(NpyHeader::of({12, 5, 7}, ElementType::complex64).text(), [&](const std::string& text) {
    const NpyHeader header = NpyHeader::parse(text, file_bytes);
    ASSERT_LE(header.offset, std::ssize(text));
    ASSERT_GT(header.shape.product(), 0);
    ASSERT_LE(header.file_bytes(), file_bytes);
    ASSERT_EQ(NpyHeader::parse(header.text(), 2 * file_bytes).shape, header.shape);
  });
}

TEST(ParserFuzz, AcceptedShapeIsPositiveAndReadsBack) {
  fuzz("256x31x4096", [](const std::string& text) {
    const Indices shape = parse_extents("--shape", text);
    ASSERT_LE(shape.size(), max_dimensions);
    for (const Index extent : shape) ASSERT_GT(extent, 0);
    ASSERT_NO_THROW(shape.product());
    ASSERT_EQ(parse_extents("--shape", to_string(shape)), shape);
  });
}

TEST(ParserFuzz, AcceptedKindsCoverEveryAxis) {
  fuzz("dct2,rfft,none",
       [](const std::string& text) { ASSERT_EQ(parse_kinds(text, 3).size(), 3); });
}

}  // namespace
}  // namespace weft::command
