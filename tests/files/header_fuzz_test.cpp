#include <gtest/gtest.h>

#include "files/npy_header.hpp"
#include "support/fuzz.hpp"

namespace weft::test {
namespace {

using detail::NpyHeader;

TEST(ParserFuzz, AcceptedHeaderLiesInsideItsFile) {
  constexpr Index file_bytes = 100000;
  fuzz(NpyHeader::of({12, 5, 7}, ElementType::complex64).text(), 20000,
       [&](const std::string& text) {
         const NpyHeader header = NpyHeader::parse(text, file_bytes);
         ASSERT_LE(header.offset, std::ssize(text));
         ASSERT_GT(header.shape.product(), 0);
         ASSERT_LE(header.file_bytes(), file_bytes);
         ASSERT_EQ(NpyHeader::parse(header.text(), 2 * file_bytes).shape, header.shape);
       });
}

}  // namespace
}  // namespace weft::test
