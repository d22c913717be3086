// A cube of complex doubles goes from slabs along axis 0 to slabs along axis 1, by Weft, by
// MPI_Alltoallw and by FFTW-MPI. Usage: bench_transpose [edge]

#include <fftw3-mpi.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "../race.hpp"
#include "weft/redistribution.hpp"

namespace {

using namespace weft;
using Value = std::complex<double>;

Value value_at(Index i, Index j, Index k) { return {static_cast<double>(i), 4096.0 * j + k}; }

/// The part of an array inside `box`, in row-major order of the indices.
MPI_Datatype datatype_of(const Layout& layout, const Box& box) {
  MPI_Datatype type = MPI_C_DOUBLE_COMPLEX;
  for (int axis = 2; axis >= 0; --axis) {
    const auto count = static_cast<int>(box.extent(axis));
    if (axis == 2 && layout.strides[axis] == 1) {
      MPI_Type_contiguous(count, type, &type);
    } else {
      MPI_Type_create_hvector(count, 1, layout.strides[axis] * Index{sizeof(Value)}, type, &type);
    }
  }
  const MPI_Aint offset = layout.offset(box.lower) * Index{sizeof(Value)};
  MPI_Type_create_hindexed_block(1, 1, &offset, type, &type);
  MPI_Type_commit(&type);
  return type;
}

bench::Contender by_alltoallw(const View<Value>& input, const View<Value>& output, Index edge,
                              int ranks) {
  std::vector<MPI_Datatype> sent;
  std::vector<MPI_Datatype> received;
  for (int peer = 0; peer < ranks; ++peer) {
    const Box rows = *pencil({edge, edge, edge}, {ranks}, 1, peer).box;
    const Box columns = *pencil({edge, edge, edge}, {ranks}, 0, peer).box;
    sent.push_back(datatype_of(input.layout(), intersect(input.box(), columns)));
    received.push_back(datatype_of(output.layout(), intersect(output.box(), rows)));
  }
  return {"MPI_Alltoallw", [=, ones = std::vector(ranks, 1), zeros = std::vector(ranks, 0)] {
            MPI_Alltoallw(input.data(), ones.data(), zeros.data(), sent.data(), output.data(),
                          ones.data(), zeros.data(), received.data(), MPI_COMM_WORLD);
          }};
}

/// FFTW may destroy its input, as its fastest plans do.
bench::Contender by_fftw(const View<Value>& input, const View<Value>& output, Index edge) {
  const Indices order = output.layout().order();
  const bool elementwise = order.back() == 0;
  fftw_plan plan = fftw_mpi_plan_many_transpose(
      edge, elementwise ? edge * edge : edge, elementwise ? 2 : 2 * edge, FFTW_MPI_DEFAULT_BLOCK,
      FFTW_MPI_DEFAULT_BLOCK, reinterpret_cast<double*>(input.data()),
      reinterpret_cast<double*>(output.data()), MPI_COMM_WORLD,
      FFTW_MEASURE | FFTW_DESTROY_INPUT | (order[0] == 0 ? FFTW_MPI_TRANSPOSED_OUT : 0U));
  return {"FFTW-MPI", [plan] { fftw_execute(plan); }};
}

void check(const bench::Contender& contender, const View<Value>& input, const View<Value>& output) {
  input.fill(value_at);
  zero_bytes(output.data(), output.size() * sizeof(Value));
  contender.run();
  output.for_each([&](const Value& value, Index i, Index j, Index k) {
    if (value == value_at(i, j, k)) return;
    std::fprintf(stderr, "%s gave a wrong result\n", contender.name.c_str());
    MPI_Abort(MPI_COMM_WORLD, 1);
  });
}

void compare(Index edge, const Indices& order, int rank, int ranks) {
  const Indices shape{edge, edge, edge};
  const Placement columns{.box = pencil(shape, {ranks}, 0, rank).box, .order = order};
  const Array<Value> input(Layout::dense(split_box(shape, {ranks}, rank)));
  const Array<Value> output(Layout::dense(*columns.box, order));
  std::vector contenders{by_alltoallw(input, output, edge, ranks), by_fftw(input, output, edge)};
  std::deque<TypedRedistribution<Value>> plans;
  for (const Transport transport : {Transport::automatic, Transport::alltoall}) {
    auto& plan = plans.emplace_back(MPI_COMM_WORLD, Box::of_shape(shape), Placement{}, columns,
                                    ExchangeOptions{.transport = transport});
    contenders.push_back({std::string("Weft, ") + name_of(plan.report().transport),
                          [&] { plan.forward(input, output); }});
  }
  for (const bench::Contender& contender : contenders) check(contender, input, output);
  contenders.push_back(
      {"memcpy", [&] { std::memcpy(output.data(), input.data(), input.size() * sizeof(Value)); }});
  bench::race(contenders, 7);
  if (rank != 0) return;
  const double peer = std::min(contenders[0].milliseconds, contenders[1].milliseconds);
  std::printf("%s on %d ranks, output axes in the order %s\n", to_string(shape).c_str(), ranks,
              to_string(order, ",").c_str());
  for (const bench::Contender& contender : contenders) {
    std::printf("  %-16s %8.2f ms  %5.2fx the faster peer\n", contender.name.c_str(),
                contender.milliseconds, peer / contender.milliseconds);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftw_mpi_init();
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Index edge = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 256;
  const bool usable = edge > 1 && edge % ranks == 0;
  if (usable) {
    for (const Indices& order : {Indices{0, 1, 2}, Indices{1, 0, 2}, Indices{1, 2, 0}}) {
      compare(edge, order, rank, ranks);
    }
  } else if (rank == 0) {
    std::fputs("the edge must be a multiple of the rank count\n", stderr);
  }
  MPI_Finalize();
  return usable ? 0 : 2;
}
