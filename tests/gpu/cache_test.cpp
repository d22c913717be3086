#include "gpu/launch/cache.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "support/folder.hpp"
#include "support/variable.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using detail::read_cached;
using detail::write_cached;

class KernelCache : public testing::Test {
 protected:
  TemporaryFolder folder_;
  ScopedVariable variable_{"WEFT_CACHE_DIR", folder_.path()};
  std::string binary_{"bi\0na\nry", 8};
};

TEST_F(KernelCache, MissesWhatIsDamaged) {
  EXPECT_FALSE(read_cached("key\n"));
  ASSERT_TRUE(write_cached("key\n", binary_));
  EXPECT_EQ(read_cached("key\n"), binary_);

  const fs::path entry = fs::directory_iterator(folder_.path())->path();
  for (std::uintmax_t byte = fs::file_size(entry); byte-- > 0;) {
    std::fstream(entry).seekp(static_cast<std::streamoff>(byte)).put('!');
    EXPECT_FALSE(read_cached("key\n")) << byte;
    write_cached("key\n", binary_);
    fs::resize_file(entry, byte);
    EXPECT_FALSE(read_cached("key\n")) << byte;
    write_cached("key\n", binary_);
  }
}

TEST_F(KernelCache, SurvivesAnUnusableFolder) {
  const ScopedVariable below_a_file("WEFT_CACHE_DIR", "/dev/null/kernels");
  const detail::CacheLock lock("key\n");
  EXPECT_FALSE(write_cached("key\n", binary_));
  EXPECT_FALSE(read_cached("key\n"));
}

TEST_F(KernelCache, DropsWhatWasUsedLongestAgoAndNoOtherFile) {
  const ScopedVariable limit("WEFT_CACHE_MIB", "1");
  const std::string large(300 << 10, 'x');
  std::ofstream(folder_.path() + "/notes.kernel") << large << large << large << large;
  for (const char* key : {"a", "b", "c"}) ASSERT_TRUE(write_cached(key, large));
  for (const auto& file : fs::directory_iterator(folder_.path())) {
    fs::last_write_time(file, file.last_write_time() - std::chrono::hours(1));
  }
  ASSERT_TRUE(read_cached("a"));
  ASSERT_TRUE(write_cached("d", large));
  EXPECT_TRUE(read_cached("a") && read_cached("d"));
  EXPECT_FALSE(read_cached("b") || read_cached("c"));
  EXPECT_TRUE(fs::exists(folder_.path() + "/notes.kernel"));
}

TEST_F(KernelCache, OfThoseWhoMissAnEntryOnlyOneMakesIt) {
  std::atomic<int> makers = 0;
  const auto want = [&] {
    const detail::CacheLock lock("key\n");
    if (read_cached("key\n")) return;
    ++makers;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    write_cached("key\n", binary_);
  };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread(want);
  threads.clear();
  EXPECT_EQ(makers, 1);
  EXPECT_EQ(entries_in(folder_.path()), 1);
}

}  // namespace
}  // namespace weft::test
