#pragma once

#include <mpi.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace weft::bench {

struct Contender {
  std::string name;
  std::function<void()> run;
  /// The median of the slowest rank's times.
  double milliseconds = 0;
};

/// The contenders take turns, so that all meet the same noise. The first round is not counted. One
/// timing covers `repeats` runs, and a turn has as many timings as fill `turn_milliseconds`.
inline void race(std::vector<Contender>& contenders, int rounds, int repeats = 1,
                 double turn_milliseconds = 0) {
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      double spent = 0;
      do {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        for (int repeat = 0; repeat < repeats; ++repeat) contenders[i].run();
        double time = 1e3 * (MPI_Wtime() - start);
        MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (round > 0) times[i].push_back(time / repeats);
        spent += time;
      } while (spent < turn_milliseconds);
    }
  }
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::sort(times[i].begin(), times[i].end());
    contenders[i].milliseconds = times[i][times[i].size() / 2];
  }
}

}  // namespace weft::bench
