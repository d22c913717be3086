#include <cstdio>
#include <exception>
#include <string_view>

#include "peer.hpp"

namespace {

bool run(std::string_view job, const std::vector<bench::Index>& given) {
  using Sizes = std::vector<bench::Index>;
  const auto sizes = [&](const Sizes& usual) { return given.empty() ? usual : given; };
  bool known = false;
  const auto wanted = [&](std::string_view name) {
    known = known || job == name || job == "all";
    return job == name || job == "all";
  };
  const auto each = [&](std::string_view name, const Sizes& usual,
                        void (*benchmark)(bench::Index)) {
    if (!wanted(name)) return;
    for (const bench::Index size : sizes(usual)) benchmark(size);
  };
  // This comes first, while the process has loaded no kernel and no compiler.
  each("first", {64, 512}, bench::run_first_plan);
  each("spectrometer", {1 << 20}, bench::run_spectrometer);
  each("signal", {1000, 262144}, bench::run_signal);
  each("convolution", {512}, bench::run_convolution);
  each("cosine", {512}, bench::run_cosine);
  if (wanted("sweeps")) bench::run_sweeps(sizes({256, 512}));
  if (wanted("transforms")) bench::run_transforms(sizes({256, 384, 512, 768, 1024}));
  each("wide", {1}, bench::run_wide);
  return known;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<bench::Index> sizes;
  for (int number = 2; number < argc; ++number) sizes.push_back(std::stoll(argv[number]));
  weft::initialize_device({.require_device = true});
  std::puts(weft::describe_device().c_str());
  if (run(argc > 1 ? argv[1] : "all", sizes)) return 0;
  std::fputs(
      "usage: gpu_bench [all|first|spectrometer|signal|convolution|cosine|sweeps|transforms] [SIZE "
      "...]\n"
      "       gpu_bench wide [SEED ...]\n",
      stderr);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpu_bench: %s\n", error.what());
  return 1;
}
