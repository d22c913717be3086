#include <gtest/gtest.h>

#include "plan/exchange/samples.hpp"
#include "weft/redistribution.hpp"

namespace weft::test {
namespace {

void stamp(const View<std::uint64_t>& array) {
  array.for_each_point([&](std::uint64_t& value, const Indices& point, Index entry) {
    value = fingerprint(point, entry + array.layout().first_batch);
  });
}

int wrong_stamps(const View<std::uint64_t>& array) {
  int wrong = 0;
  array.for_each_point([&](std::uint64_t value, const Indices& point, Index entry) {
    wrong += value != fingerprint(point, entry + array.layout().first_batch);
  });
  return wrong;
}

TEST(CopyArray, GathersAndScattersRandomTilings) {
  for (Index seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const Box whole = dice.box(6);
    const Index batch = dice.between(1, 2);
    const auto root = static_cast<int>(dice.between(0, world_size() - 1));
    Array<std::uint64_t> part(Layout::dense(dice.tiling(whole)[world_rank()], {}, batch));
    stamp(part);
    const auto gathered = gather(MPI_COMM_WORLD, part, root);
    EXPECT_TRUE(gathered.layout().matches(world_rank() == root ? Layout::dense(whole, {}, batch)
                                                               : Layout{}));
    EXPECT_EQ(wrong_stamps(gathered), 0) << "seed " << seed;

    const Box box = dice.tiling(whole)[world_rank()];
    const Array<std::uint64_t> padded(
        Layout::dense(box.grown(Indices::filled(box.dimensions(), 1)), {}, batch));
    scatter(MPI_COMM_WORLD, gathered, padded.window(box));
    EXPECT_EQ(wrong_stamps(padded.window(box)), 0) << "seed " << seed;
    EXPECT_EQ(wrong_stamps(padded), (padded.box().count() - box.count()) * batch);
  }
}

TEST(CopyArray, GathersABatchThatIsSplitOverTheRanks) {
  Layout layout = Layout::dense(Box::of_shape({3, 4}), {1, 0}, 2);
  layout.first_batch = 2 * world_rank();
  const Array<std::uint64_t> part(layout);
  stamp(part);
  const auto whole = gather(MPI_COMM_WORLD, part);
  EXPECT_EQ(whole.size(), world_rank() == 0 ? 24U * world_size() : 0);
  EXPECT_EQ(wrong_stamps(whole), 0);
}

TEST(CopyArray, RefusesArraysThatDoNotCorrespond) {
  const auto slab = [](Index columns, Index batch = 1) {
    return Layout::dense(split_box({9, columns}, {world_size()}, world_rank()), {}, batch);
  };
  const Array<int> source(slab(4));
  std::vector<int> bare(100);
  EXPECT_REFUSED(copy_array(MPI_COMM_WORLD, source, bare), "knows its layout");
  EXPECT_REFUSED(copy_array(MPI_COMM_WORLD, source, Array<float>(slab(4))), "different elements");
  EXPECT_REFUSED(copy_array(MPI_COMM_WORLD, source, Array<int>(slab(3))), "leave a gap");
  EXPECT_REFUSED(copy_array(MPI_COMM_WORLD, source, Array<int>(slab(5))), "reaches outside");
  EXPECT_REFUSED(copy_array(MPI_COMM_WORLD, source, Array<int>(slab(4, 2))), "has a batch");
  EXPECT_REFUSED(copy_array(MPI_COMM_WORLD, View<int>(), source), "empty on all ranks");
  EXPECT_REFUSED(gather(MPI_COMM_WORLD, source, world_size()), "to gather on");
}

}  // namespace
}  // namespace weft::test
