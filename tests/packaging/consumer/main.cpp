#include <iostream>
#include <weft/weft.hpp>

int main() {
  weft::RealPlan<double> plan(MPI_COMM_SELF, {4, 4, 4});
  auto field = plan.make_input();
  auto spectrum = plan.make_output();
  field.fill([](auto, auto, auto) { return 1; });
  plan.forward(field, spectrum);
  std::cout << spectrum(0, 0, 0).real() << '\n';
}
