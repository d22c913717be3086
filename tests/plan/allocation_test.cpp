#include <atomic>
#include <cstdlib>
#include <new>

#include "helpers.hpp"

namespace {
std::atomic<long> allocation_count = 0;
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocation_count;
  return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace weft::test {
namespace {

TEST(Calls, AllocateNothing) {
  const auto twice = ops::map<double>([](double value, const ops::Where&) { return 2 * value; });
  for (const Transport transport : {Transport::shared, Transport::alltoall, Transport::p2p,
                                    Transport::pipelined, Transport::datatype}) {
    RealPlan<double> plan(MPI_COMM_WORLD, {12, 17, 20},
                          {.batch = 2, .forward = {.load = {twice}}, .transport = transport});
    auto field = plan.make_input();
    auto spectrum = plan.make_output();
    const long before = allocation_count;
    plan.forward(field, spectrum);
    plan.backward(spectrum, field);
    EXPECT_EQ(allocation_count - before, 0) << name_of(transport);
  }
}

}  // namespace
}  // namespace weft::test
