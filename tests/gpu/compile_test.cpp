#include <gtest/gtest.h>

#include "cpu/rig.hpp"
#include "device/cuda/nvrtc.hpp"
#include "gpu/codegen/kernels.hpp"
#include "gpu/shapes/plane_shape.hpp"
#include "gpu/stage/moves.hpp"
#include "gpu/stage/narrow_runner.hpp"
#include "gpu/stage/splits.hpp"
#include "support/variable.hpp"
#include "support/world.hpp"

// What can be checked without a GPU.

namespace weft::test {
namespace {

using detail::Position;
using detail::Section;

constexpr std::size_t kib = 1024;
const detail::GpuProperties turing{0,    "T4",  "",       75,       40,
                                   1024, 65536, 64 * kib, 64 * kib, 4096 * kib};
const detail::GpuProperties hopper{0,    "H100", "",        90,        132,
                                   2048, 65536,  227 * kib, 228 * kib, 8192 * kib};

/// Along axis 1 of a box whose fastest axis is that one or, if `across`, the last.
Section section_along(ElementType type, const std::vector<Transform>& transforms, bool across,
                      Index batch = 1) {
  const Box box = Box::of_shape({batch, transforms[0].inputs(), 4096});
  Stage stage = transform_stage(box, type, transforms);
  const auto piece = [&](const Box& part, detail::Space space) {
    const Indices order = across ? Indices{0, 1, 2} : Indices{0, 2, 1};
    return Piece{part, Layout::dense(part, order).strides, space};
  };
  stage.sources = {piece(box, detail::Space::input)};
  stage.destinations = {piece(stage.steps.back().box, detail::Space::output)};
  return detail::section_of(stage);
}

Section forward_section(ElementType type, Kind kind, Index length, bool across) {
  return section_along(type, {whole_transform(1, kind, Direction::forward, length)}, across);
}

std::vector<Section> halves_of_planes(Index length) {
  const std::vector transforms{whole_transform(1, Kind::rfft, Direction::forward, length),
                               whole_transform(2, Kind::fft, Direction::forward, 4096)};
  detail::Sequence sequence;
  auto parts =
      detail::split_axes(section_along(ElementType::float32, transforms, false, 3), sequence);
  EXPECT_EQ(sequence.scratch_bytes(), 0U);
  return parts;
}

detail::Chain chain_of(const Section& section, Position position,
                       std::vector<detail::StageOperation> list) {
  const Box& box = section.source.box;
  return {{position, std::move(list), {0, 0}, box.lower}, box, section.source.pieces[0].strides};
}

Callback callback_of(const char* source, ElementType input, ElementType output) {
  return {.cuda_source = source, .cuda_name = "f", .input = input, .output = output};
}

void compile(const detail::KernelSource& source, const detail::GpuProperties& gpu) {
  EXPECT_TRUE(detail::compile_kernel(source, gpu.architecture).starts_with("\177ELF"));
}

void compile_tile(const Section& section, const detail::GpuProperties& gpu) {
  compile(detail::tile_kernel(section, detail::choose_tile(section, gpu, 0).value()).source, gpu);
}

void compile_link(const Section& first, const Section& second, const detail::GpuProperties& gpu) {
  const detail::End ring = detail::Sequence().reserve(Box::of_shape({1}), ElementType::uint8, {0});
  compile(detail::linked_kernel(detail::choose_link(first, second, gpu, 0).value(), ring).source,
          gpu);
}

class Nvrtc : public testing::Test {
  void SetUp() override {
    if (const auto obstacle = detail::nvrtc_obstacle()) GTEST_SKIP() << *obstacle;
  }
};

TEST_F(Nvrtc, CompilesEveryKind) {
  compile_tile(forward_section(ElementType::complex64, Kind::fft, 512, true), hopper);
  compile_tile(forward_section(ElementType::complex128, Kind::fft, 143, false), turing);
  compile_tile(forward_section(ElementType::float32, Kind::rfft, 420, false), turing);
  compile_tile(forward_section(ElementType::float64, Kind::dct1, 9, false), hopper);
  compile_tile(forward_section(ElementType::float32, Kind::dst2, 24, true), turing);
  compile_tile(forward_section(ElementType::complex64, Kind::dct3, 15, false), hopper);
  compile_tile(forward_section(ElementType::float32, Kind::dst4, 10, true), turing);
  compile_tile(forward_section(ElementType::float32, Kind::dht, 12, true), turing);
  compile_tile(forward_section(ElementType::complex64, Kind::hc2r, 9, false), hopper);
}

TEST_F(Nvrtc, CompilesRealInversesAndSums) {
  for (const Index length : {9, 384}) {
    const Transform inverse = whole_transform(1, Kind::rfft, Direction::backward, length);
    compile_tile(section_along(ElementType::complex64, {inverse}, false, 2), hopper);
  }
  Section summed = section_along(
      ElementType::float32, {whole_transform(1, Kind::rfft, Direction::forward, 128)}, false, 8);
  summed.group = 8;
  compile_tile(summed, hopper);
}

TEST_F(Nvrtc, CompilesTwoAxesPlaneByPlane) {
  const auto parts = halves_of_planes(96);
  compile_link(parts[0], parts[1], turing);
}

TEST_F(Nvrtc, CompilesLargePrimesAndLongLines) {
  compile_tile(forward_section(ElementType::float32, Kind::rfft, 134, false), turing);
  const auto levels =
      detail::split_levels(forward_section(ElementType::float32, Kind::rfft, 128, false), {8, 8});
  compile_link(levels[0], levels[1], hopper);
  const Section prime = forward_section(ElementType::complex128, Kind::fft, 29, true);
  for (const Section& part : detail::split_levels(prime, {8, 8})) compile_tile(part, turing);
}

TEST_F(Nvrtc, CompilesAPlaneInACluster) {
  const auto parts = halves_of_planes(20);
  EXPECT_FALSE(detail::choose_cluster(parts[0], parts[1], turing));
  const auto cluster = detail::choose_cluster(parts[0], parts[1], hopper).value();
  EXPECT_EQ(cluster.size, 16);
  compile(detail::cluster_kernel(cluster).source, hopper);
}

TEST(PlaneMethods, AnUnknownOneIsNamed) {
  const ScopedVariable variable("WEFT_GPU_PLANES", "l2");
  EXPECT_TRUE(
      contains(error_of([] { detail::requested_plane_method(); }), "WEFT_GPU_PLANES is 'l2'"));
}

TEST_F(Nvrtc, CompilesTheKernelsAroundALibrary) {
  const Section section = forward_section(ElementType::float64, Kind::dct2, 131, true);
  const detail::End lines =
      detail::Sequence().reserve(section.source.box, ElementType::complex128, {1, 2, 0});
  compile(detail::enter_kernel(section, lines).source, turing);
  compile(detail::leave_kernel(section, lines).source, hopper);
  compile(detail::move_source(ElementType::complex64, 16, true), turing);
}

TEST_F(Nvrtc, CompilesTheConversionsOfMessages) {
  compile(detail::gpu::narrow_source(ElementType::float64, {4, false}), turing);
  compile(detail::gpu::narrow_source(ElementType::float32, {2, false}), hopper);
  compile(detail::gpu::narrow_source(ElementType::float64, {2, true}), hopper);
}

TEST_F(Nvrtc, CompilesTwiddlesInBothPrecisions) {
  using enum ElementType;
  const detail::Twiddle twiddle{.length = 8, .highest = 20, .slope = 1, .steepness = 1};
  for (const auto& [from, to] : {std::pair(float32, complex64), std::pair(complex128, float64)}) {
    Section section = forward_section(complex_type(from), Kind::fft, 4, true);
    section.source.element = from;
    section.destination.element = to;
    (is_complex(to) ? section.before : section.after) = {chain_of(
        section, Position::middle, {detail::MultiplyTwiddle{twiddle, {4096, 2}, from, to}})};
    compile_tile(section, turing);
  }
}

TEST_F(Nvrtc, CompilesCallbacksWhoseNamesClash) {
  constexpr ElementType complex = ElementType::complex64;
  Section section = section_along(complex,
                                  {whole_transform(1, Kind::fft, Direction::forward, 12),
                                   whole_transform(1, Kind::fft, Direction::backward, 12)},
                                  true, 2);
  Callback load = callback_of(
      "__device__ cufftComplex f(void* in, size_t at, void*, void*) { return ((float2*)in)[at]; }",
      complex, complex);
  load.raw = true;
  Callback swap = callback_of(R"(
      #define Real int
      __device__ void f(const float2* in, float2* out, const weft::Point&, void*) {
        out[0] = in[1];
        out[1] = in[0];
      })",
                              complex, complex);
  swap.input_fields = swap.output_fields = 2;
  section.before = {chain_of(section, Position::load, {load, Scale{2}})};
  section.middle = {chain_of(section, Position::middle,
                             {swap, MultiplyAxis{0, std::vector<std::complex<double>>(12, 1)}})};
  compile_tile(section, turing);
}

TEST_F(Nvrtc, ReportsABadCallback) {
  Section section = forward_section(ElementType::complex64, Kind::fft, 4, true);
  Callback callback =
      callback_of("\n__device__ float2 f(float2 v, const weft::Point&, void*) { return w; }",
                  ElementType::complex64, ElementType::complex64);
  section.after = {chain_of(section, Position::store, {callback})};
  const std::string message = error_of([&] { compile_tile(section, hopper); });
  EXPECT_NE(message.find("callback.cu(2): error: identifier \"w\""), std::string::npos) << message;

  callback.cuda_source.clear();
  callback.cpu = [](const weft::Run&) {};
  section.after = {chain_of(section, Position::store, {callback})};
  EXPECT_NE(error_of([&] { compile_tile(section, hopper); }).find("only a CPU"), std::string::npos);
}

TEST(TileShapes, FitTheChipAtEveryShortLength) {
  for (Index length = 1; length <= 2048; ++length) {
    const auto type = length % 3 == 0 ? ElementType::complex64 : ElementType::complex128;
    const Section section = forward_section(type, Kind::fft, length, length % 5 < 2);
    for (const detail::GpuProperties& gpu : {turing, hopper}) {
      const auto shape = detail::choose_tile(section, gpu, static_cast<int>(length) - 100);
      if (!shape && length > 1024 && !detail::is_smooth(length)) continue;
      ASSERT_TRUE(shape) << length;
      const Index points = Indices(shape->factoring.radices).product();
      EXPECT_TRUE(shape->chirped ? points >= 2 * length - 2 : points == length) << length;
      EXPECT_LE(shape->lines * shape->factoring.threads, 1024);
      EXPECT_LE(shape->shared_bytes, gpu.shared_bytes_per_block);
    }
  }
  EXPECT_FALSE(detail::choose_tile(forward_section(ElementType::complex64, Kind::fft, 8192, false),
                                   turing, 0));
}

}  // namespace
}  // namespace weft::test
