#include "device/library.hpp"

#include <gtest/gtest.h>

#include "support/variable.hpp"
#include "support/world.hpp"

namespace weft::test {
namespace {

using detail::Library;

TEST(Library, TakesTheFirstNameThatLoads) {
  const Library library({"libweft-absent.so", "libm.so.6"});
  ASSERT_TRUE(library) << library.problem();
  double (*root)(double) = nullptr;
  library.bind(root, "cbrt");
  EXPECT_EQ(root(8), 2);
  EXPECT_PRED2(contains, error_of([&] { library.require("weft_absent"); }), "lacks weft_absent");
}

TEST(Library, SaysWhyItFailed) {
  EXPECT_EQ(Library({"libweft-absent.so"}).problem(), "libweft-absent.so is not installed");
  const ScopedVariable path("WEFT_TEST_LIBRARY", "/dev/null");
  const Library library({"libm.so.6"}, "WEFT_TEST_LIBRARY");
  EXPECT_FALSE(library);
  EXPECT_PRED2(contains, library.problem(), "WEFT_TEST_LIBRARY: cannot load /dev/null");
}

}  // namespace
}  // namespace weft::test
