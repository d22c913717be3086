#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "weft/error.hpp"

namespace weft::test {

/// A few random edits, many of them with our grammars' own tokens.
inline std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> tokens{"0",
                                               "-",
                                               "9223372036854775807",
                                               "4294967296",
                                               ",",
                                               "x",
                                               "(",
                                               ")",
                                               "'",
                                               "[",
                                               "}",
                                               " ",
                                               "1,",
                                               "'shape': (), ",
                                               "L",
                                               "True",
                                               "rfft",
                                               "\"",
                                               "1e999",
                                               "\xff",
                                               {'\0'}};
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
void fuzz(const std::string& valid, int rounds, const Check& check) {
  std::mt19937 random(2024);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    try {
      check(mutated(valid, random));
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, rounds / 10);
  EXPECT_LT(refused, rounds - rounds / 400);
}

}  // namespace weft::test
