#include <gtest/gtest.h>

#include "weft/weft.hpp"

namespace weft::test {
namespace {

// If a size changes and a release has had this version, raise WEFT_ABI in weft/export.hpp.
TEST(Abi, PublicTypesKeepTheirSizesWithinAVersion) {
#if defined(__GLIBCXX__) && defined(__LP64__)
  namespace version = weft::v2;
  EXPECT_EQ(sizeof(version::Options), 1776U);
  EXPECT_EQ(sizeof(version::ExchangeOptions), 208U);
  EXPECT_EQ(sizeof(version::Call), 32U);
  EXPECT_EQ(sizeof(version::Operation), 192U);
  EXPECT_EQ(sizeof(version::Run), 112U);
  EXPECT_EQ(sizeof(version::Buffer), 88U);
  EXPECT_EQ(sizeof(version::Layout), 336U);
  EXPECT_EQ(sizeof(version::SideInfo), 480U);
  EXPECT_EQ(sizeof(version::Report), 920U);
#else
  GTEST_SKIP() << "the sizes are those of 64-bit libstdc++";
#endif
}

}  // namespace
}  // namespace weft::test
