#include <sys/mount.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "device/control_group.hpp"
#include "device/host.hpp"
#include "plan/helpers.hpp"
#include "support/variable.hpp"

namespace weft::test {
namespace {

/// For a scope, puts all ranks into made-up control groups, in the namespace of `private_mounts`.
class ControlGroups {
 public:
  /// Collective. `membership` is the text of /proc/self/cgroup, and `files` lie in /sys/fs/cgroup.
  ControlGroups(const std::string& membership, std::map<std::string, std::string> files) {
    const bool allowed = std::getenv("WEFT_TEST_PRIVATE_MOUNTS") != nullptr;
    files["membership"] = membership;
    covered_ = allowed && world_rank() == 0 && mount("tmpfs", root, "tmpfs", 0, nullptr) == 0;
    for (const auto& [name, text] : covered_ ? files : decltype(files)()) {
      const auto path = std::filesystem::path(root) / name;
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << text;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    bound_ = allowed && mount("/sys/fs/cgroup/membership", own, nullptr, MS_BIND, nullptr) == 0;
    works_ = bound_ ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &works_, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
  ControlGroups(const ControlGroups&) = delete;
  ControlGroups& operator=(const ControlGroups&) = delete;
  ~ControlGroups() {
    if (bound_) umount2(own, MNT_DETACH);
    MPI_Barrier(MPI_COMM_WORLD);
    if (covered_) umount2(root, MNT_DETACH);
    MPI_Barrier(MPI_COMM_WORLD);
  }

  bool works() const { return works_ != 0; }

 private:
  static constexpr const char* root = "/sys/fs/cgroup";
  static constexpr const char* own = "/proc/self/cgroup";
  bool covered_ = false;
  bool bound_ = false;
  int works_ = 0;
};

void expect_caps_of_64_mebibytes_and_two_and_a_half_cores() {
  EXPECT_EQ(detail::core_quota(), 2.5);
  EXPECT_EQ(memory_info().total, 64U << 20);
  struct sysinfo machine {};
  sysinfo(&machine);
  if (machine.totalswap > 0) return;
  // Each rank's part would fit by itself.
  for (const Transport transport : {Transport::shared, Transport::p2p}) {
    const Options options{.transport = transport};
    EXPECT_TRUE(
        mentions(error_of([&] { Workspace(MPI_COMM_WORLD, 30 << 20, Device::cpu, transport); }),
                 "control group has 67108864 bytes"));
    EXPECT_TRUE(mentions(error_of([&] {
                           ComplexPlan<double>(MPI_COMM_WORLD, {2400, 2400}, options);
                         }),
                         "control group"));
    // The array takes three quarters of the memory.
    ComplexPlan<double> tight(MPI_COMM_WORLD, {150, 150, 140},
                              {.in_place = true, .transport = transport});
    EXPECT_TRUE(mentions(tight.report().text(), "would not fit the memory"));
    EXPECT_LT(tight.workspace_bytes(), tight.in_place_bytes() / 7);
    const auto data = tight.make_input();
    set(data, constant(1));
    tight.forward_in_place(data);
    EXPECT_LT(deviation(tight.output_view(data.data()), spike({0, 0, 0}, 3150000)), 1e-8);
    EXPECT_EQ(error_of([&] {
                ComplexPlan<double>(MPI_COMM_WORLD, {1024, 1024}, options);
              }),
              "no error");
  }
}

TEST(ControlGroup, OfVersion2CapsAJobFromAbove) {
  const ControlGroups groups("0::/job/step\n", {{"job/memory.max", "67108864\n"},
                                                {"job/cpu.max", "250000 100000\n"},
                                                {"job/step/memory.max", "max\n"},
                                                {"job/step/cpu.max", "max 100000\n"}});
  if (!groups.works()) GTEST_SKIP() << "needs private mounts";
  expect_caps_of_64_mebibytes_and_two_and_a_half_cores();
}

TEST(ControlGroup, OfVersion1CapsAJobFromAbove) {
  const ControlGroups groups("5:cpuset:/other\n4:memory:/job/step\n2:cpu,cpuacct:/job/step\n",
                             {{"memory/job/memory.limit_in_bytes", "67108864\n"},
                              {"memory/job/step/memory.limit_in_bytes", "9223372036854771712\n"},
                              {"cpu/job/cpu.cfs_quota_us", "250000\n"},
                              {"cpu/job/cpu.cfs_period_us", "100000\n"},
                              {"cpu/job/step/cpu.cfs_quota_us", "-1\n"},
                              {"cpu/job/step/cpu.cfs_period_us", "100000\n"}});
  if (!groups.works()) GTEST_SKIP() << "needs private mounts";
  expect_caps_of_64_mebibytes_and_two_and_a_half_cores();
}

TEST(Threads, AreSharedWithRanksOutsideThePlanOrItsNode) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) GTEST_SKIP() << "OMP_NUM_THREADS is set";
  if (!detail::launched_node()) GTEST_SKIP() << "the launcher does not count the node's ranks";
  const auto threads = [](MPI_Comm comm) {
    return ComplexPlan<float>(comm, {4, 4}).report().threads;
  };
  const int share = threads(MPI_COMM_WORLD);
  EXPECT_LE(share, std::max(detail::launched_node()->cores / world_size(), 1));
  EXPECT_EQ(threads(MPI_COMM_SELF), share);
  const ScopedVariable nodes("WEFT_RANKS_PER_NODE", "1");
  EXPECT_EQ(threads(MPI_COMM_WORLD), share);
}

TEST(SmallPlans, ReserveFewAddresses) {
  const auto mapped_bytes = [] {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  };
  constexpr int count = 50;
  std::vector<ComplexPlan<float>> plans;
  const auto add = [&] {
    plans.emplace_back(MPI_COMM_WORLD, Indices{4, 4, 4}, Options{.threads = 1});
  };
  add();
  const long before = mapped_bytes();
  for (int plan = 0; plan < count; ++plan) add();
  EXPECT_LT((mapped_bytes() - before) / count, 256 << 10);
}

}  // namespace
}  // namespace weft::test
