// One particle-mesh step on uneven bricks: particles travel to their owners, spread their charge
// into ghost cells, and read the potential back. The result is compared with that of one rank.

#include <array>
#include <cmath>
#include <cstdio>
#include <weft/weft.hpp>

namespace {

using weft::Index;
using Particle = std::array<double, 3>;

const weft::Box mesh = weft::Box::of_shape({24, 24, 30});
constexpr int particle_count = 500;
constexpr Index reach = 3;

struct Brick {
  int rank = 0;
  weft::Box box = mesh;
};

/// Halves the ranks, and their box along each axis in turn, and follows `goes_up(upper_half)`.
template <class Choose>
Brick bisect(int ranks, Choose goes_up) {
  Brick brick;
  for (int axis = 0; ranks > 1; axis = (axis + 1) % 3) {
    Brick upper{brick.rank + ranks / 2, brick.box};
    upper.box.lower[axis] += brick.box.extent(axis) * (ranks / 2) / ranks;
    brick.box.upper[axis] = upper.box.lower[axis];
    const bool up = goes_up(upper);
    if (up) brick = upper;
    ranks = up ? ranks - ranks / 2 : ranks / 2;
  }
  return brick;
}

weft::Indices cell_of(const Particle& particle) { return {particle.begin(), particle.end()}; }

/// Each rank makes some of the particles, wherever they lie, and sends them to their owners.
std::vector<Particle> own_particles(MPI_Comm comm, int rank, int ranks) {
  std::vector<std::pair<int, Particle>> leaving;
  for (int n = rank; n < particle_count; n += ranks) {
    const Particle particle{std::fmod(n * 7.31, 24), std::fmod(n * n * 0.37, 24),
                            std::fmod(n * 2.93, 30)};
    const auto holds_it = [&](const Brick& brick) { return brick.box.contains(cell_of(particle)); };
    leaving.emplace_back(bisect(ranks, holds_it).rank, particle);
  }
  std::vector<Particle> arrived;
  weft::SparseAlltoall(comm).exchange(leaving, arrived);
  return arrived;
}

/// Calls `visit(value, weight)` on the cells of a particle's cloud. The weights are the quintic
/// B-spline's, and add up to 1.
template <class Visit>
void for_cloud(const weft::View<double>& field, const Particle& particle, Visit visit) {
  const auto spline = [](double distance) {
    const auto term = [&](double knot) {
      return std::pow(std::fmax(knot - std::abs(distance), 0), 5);
    };
    return (term(3) - 6 * term(2) + 15 * term(1)) / 120;
  };
  const weft::Box cell{cell_of(particle),
                       cell_of({particle[0] + 1, particle[1] + 1, particle[2] + 1})};
  field.window(cell.grown({reach, reach, reach}))
      .for_each([&](double& value, double x, double y, double z) {
        visit(value, spline(x - particle[0]) * spline(y - particle[1]) * spline(z - particle[2]));
      });
}

struct Outcome {
  double charge = 0;
  double energy = 0;
  /// On rank 0.
  weft::Array<double> potential;
};

Outcome step(MPI_Comm comm) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const Brick mine = bisect(ranks, [&](const Brick& upper) { return rank >= upper.rank; });
  weft::TypedHalo<double> halo(comm, mesh, {.box = mine.box},
                               {.widths = {reach}, .periodic_axes = {0, 1, 2}});
  const auto green = weft::ops::formula(
      "kk = (2 * pi)**2 * ((k0 / n0)**2 + (k1 / n1)**2 + (k2 / n2)**2); where(kk > 0, v / kk, 0)");
  weft::Convolution solver(comm, mesh.extents(), weft::ElementType::float64, weft::Domain::spectral,
                           {green},
                           {.norm = weft::Norm::backward,
                            .in_place = true,
                            .input = halo.interior_layout(),
                            .middle_ranks = (ranks + 1) / 2});
  auto field = halo.make_array();

  const std::vector<Particle> particles = own_particles(comm, rank, ranks);
  for (const Particle& particle : particles) {
    for_cloud(field, particle, [](double& density, double weight) { density += weight; });
  }
  halo.sum(field);
  Outcome outcome;
  halo.interior(field).for_each(
      [&](double density, Index, Index, Index) { outcome.charge += density; });
  solver.execute(halo.interior(field), halo.interior(field));
  halo.fill(field);

  for (const Particle& particle : particles) {
    for_cloud(field, particle,
              [&](double potential, double weight) { outcome.energy += weight * potential / 2; });
  }
  MPI_Allreduce(MPI_IN_PLACE, &outcome.charge, 1, MPI_DOUBLE, MPI_SUM, comm);
  MPI_Allreduce(MPI_IN_PLACE, &outcome.energy, 1, MPI_DOUBLE, MPI_SUM, comm);
  outcome.potential = weft::gather(comm, halo.interior(field));
  return outcome;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const Outcome together = step(MPI_COMM_WORLD);
  bool right = std::abs(together.charge - particle_count) < 1e-10;
  if (together.potential.size() > 0) {
    std::printf("charge %.6f, energy %.6f\n", together.charge, together.energy);
    const Outcome alone = step(MPI_COMM_SELF);
    right = right && std::abs(together.energy / alone.energy - 1) < 1e-12;
    alone.potential.for_each([&](double value, Index i, Index j, Index k) {
      right = right && std::abs(together.potential(i, j, k) - value) < 1e-12;
    });
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
