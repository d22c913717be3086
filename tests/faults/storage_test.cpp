#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "gpu/launch/cache.hpp"
#include "plan/helpers.hpp"
#include "support/folder.hpp"
#include "support/variable.hpp"

namespace {
bool without_memory_files = false;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap_memfd_create(const char* name, unsigned flags) {
  errno = ENOSYS;
  return without_memory_files ? -1 : static_cast<int>(syscall(SYS_memfd_create, name, flags));
}

namespace weft::test {
namespace {

/// A file system of 1 MiB over a folder, for a scope, in the namespace of `private_mounts`.
class SmallDisk {
 public:
  /// Collective. Only the ranks that `mount_it` do anything.
  explicit SmallDisk(std::string folder, bool mount_it = true) : folder_(std::move(folder)) {
    mounted_ = mount_it && std::getenv("WEFT_TEST_PRIVATE_MOUNTS") != nullptr &&
               mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=1m") == 0;
    works_ = mounted_ || !mount_it ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &works_, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
  SmallDisk(const SmallDisk&) = delete;
  SmallDisk& operator=(const SmallDisk&) = delete;
  ~SmallDisk() {
    if (mounted_) umount2(folder_.c_str(), MNT_DETACH);
  }

  bool works() const { return works_ != 0; }
  void fill() const { std::ofstream(folder_ + "/ballast") << std::string(2 << 20, 'x'); }
  void forbid_writing() const {
    ASSERT_EQ(mount(nullptr, folder_.c_str(), nullptr, MS_REMOUNT | MS_RDONLY, nullptr), 0);
  }

 private:
  std::string folder_;
  bool mounted_;
  int works_;
};

Report checked_transform(Index length, const Options& options = {}) {
  ComplexPlan<double> plan(MPI_COMM_WORLD, {length, length}, options);
  expect_wave_becomes_spike(plan, {1, 2});
  return plan.report();
}

class SharedMemory : public testing::Test {
  // The first plan lets MPI set up its own shared memory.
  void SetUp() override { checked_transform(8); }
  void TearDown() override { without_memory_files = false; }
};

TEST_F(SharedMemory, ComesFromDevShmIfOneRankHasNoMemoryFiles) {
  without_memory_files = is_last_rank();
  ComplexPlan<double> plan(MPI_COMM_WORLD, {64, 64});
  EXPECT_EQ(plan.report().transport, Transport::shared);
  EXPECT_TRUE(mentions(text_of_file("/proc/self/maps"), "/dev/shm/weft-"));
  expect_wave_becomes_spike(plan, {1, 2});
}

TEST_F(SharedMemory, GivesWayToMessagesIfDevShmIsTiny) {
  const SmallDisk disk("/dev/shm", world_rank() == 0);
  if (!disk.works()) GTEST_SKIP() << "cannot mount a file system";
  EXPECT_EQ(checked_transform(512).transport, Transport::shared);
  without_memory_files = true;
  EXPECT_EQ(checked_transform(64).transport, Transport::shared);
  // At the first length some ranks still find room, and at the second none does.
  for (const Index length : {280, 1024}) {
    const Report report = checked_transform(length);
    EXPECT_EQ(report.transport, Transport::alltoall);
    EXPECT_TRUE(mentions(report.text(), "in /dev/shm: No space left on device"));
    EXPECT_TRUE(
        mentions(error_of([&] { checked_transform(length, {.transport = Transport::shared}); }),
                 "the ranks cannot share memory"));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(entries_in("/dev/shm"), 0);
  MPI_Barrier(MPI_COMM_WORLD);
}

/// The parameter says whether the disk is full, or else read-only.
class UnwritableDisk : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!disk.works()) GTEST_SKIP() << "cannot mount a file system";
  }
  void spoil() const { GetParam() ? disk.fill() : disk.forbid_writing(); }

  TemporaryFolder folder;
  SmallDisk disk{folder.path()};
};

TEST_P(UnwritableDisk, KeepsSavedTuningAndSaysWhyNoneIsAdded) {
  const Options options{.tuning = {.effort = Effort::measure,
                                   .wisdom = folder.path() + "/tuning.json",
                                   .timed_runs = 1}};
  checked_transform(8, options);
  spoil();
  const std::string saved = text_of_file(options.tuning.wisdom);
  const long files = entries_in(folder.path());
  EXPECT_TRUE(mentions(checked_transform(8, options).text(), "from saved tuning"));
  EXPECT_TRUE(mentions(checked_transform(9, options).text(),
                       GetParam() ? "No space left on device" : "Read-only file system"));
  EXPECT_EQ(text_of_file(options.tuning.wisdom), saved);
  EXPECT_EQ(entries_in(folder.path()), files);
}

#ifdef WEFT_HAS_CUDA
TEST_P(UnwritableDisk, ServesOldKernelsAndTakesNoNewOne) {
  const ScopedVariable cache("WEFT_CACHE_DIR", folder.path());
  const std::string binary(20000, 'k');
  EXPECT_TRUE(detail::write_cached("old\n", binary));
  spoil();
  const long files = entries_in(folder.path());
  EXPECT_FALSE(detail::write_cached("new\n", binary));
  EXPECT_FALSE(detail::write_cached("old\n", binary));
  EXPECT_FALSE(detail::read_cached("new\n"));
  EXPECT_EQ(detail::read_cached("old\n"), binary);
  EXPECT_EQ(entries_in(folder.path()), files);
}
#endif

INSTANTIATE_TEST_SUITE_P(, UnwritableDisk, testing::Bool(),
                         [](const auto& info) { return info.param ? "full" : "read_only"; });

}  // namespace
}  // namespace weft::test
