#pragma once

#include <gtest/gtest.h>

#include <list>

#include "support/oracle.hpp"
#include "support/variable.hpp"
#include "support/world.hpp"
#include "weft/weft.hpp"

namespace weft::test {

/// Skips without a GPU. Where ranks share one, it sets what NCCL and NVSHMEM need for that.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override;
  /// Also fails if the test leaves GPU memory behind.
  void TearDown() override;
  void set_variable(const char* name, const std::string& value) {
    variables_.emplace_back(name, value);
  }

 private:
  std::list<ScopedVariable> variables_;
  std::size_t live_bytes_ = 0;
};

struct GpuRoute {
  const char* name;
  Transport transport;
  /// Cuts the machine into nodes of this many ranks, unless it is 0.
  int ranks_per_node = 0;
  /// Whether MPI is kept from reading device memory.
  bool staged = false;
};

/// Runs once for each route, and skips those whose library is missing.
class OnEachRoute : public OnGpu, public testing::WithParamInterface<GpuRoute> {
 protected:
  void SetUp() override;

  template <class Kind = Options>
  static Kind options() {
    Kind chosen;
    chosen.device = Device::gpu;
    chosen.transport = GetParam().transport;
    chosen.pipeline_depth = 3;
    return chosen;
  }
};

/// A real field, and its half spectrum by the oracle.
struct RealCase {
  explicit RealCase(const Indices& shape);

  void fill(const View<double>& input, double factor = 1) const;
  void expect_spectrum(const View<std::complex<double>>& output, double factor = 1) const;
  void expect_field(const View<double>& input, double factor) const;

  Field field;
  Field spectrum;
};

}  // namespace weft::test
