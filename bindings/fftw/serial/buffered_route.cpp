#include <algorithm>

#include "serial/route.hpp"
#include "weft/memory.hpp"

namespace weft::fftw {
namespace {

struct Loop {
  Index count;
  Index from_stride;
  Index to_stride;
};

/// Copies reals or, with `Complex`, both parts of complex numbers.
template <class Real, bool Complex>
void copy_loops(const Loop* loop, const Loop* last, Arrays::Parts from, Arrays::Parts to) {
  if (loop == last) {
    for (Index i = 0; i < loop->count; ++i) {
      const auto copy = [&](std::uintptr_t source, std::uintptr_t target) {
        reinterpret_cast<Real*>(target)[i * loop->to_stride] =
            reinterpret_cast<const Real*>(source)[i * loop->from_stride];
      };
      copy(from.real, to.real);
      if constexpr (Complex) copy(from.imaginary, to.imaginary);
    }
    return;
  }
  const auto advance = [](Arrays::Parts& parts, Index reals) {
    parts.real += reals * sizeof(Real);
    parts.imaginary += reals * sizeof(Real);
  };
  for (Index i = 0; i < loop->count; ++i) {
    copy_loops<Real, Complex>(loop + 1, last, from, to);
    advance(from, loop->from_stride);
    advance(to, loop->to_stride);
  }
}

/// A row-major array of all the problem's axes.
struct DenseArray {
  DenseArray(const SerialProblem& problem, bool holds_complex) : complex(holds_complex) {
    strides.resize(problem.axes.size());
    for (std::size_t axis = strides.size(); axis-- > 0;) {
      strides[axis] = reals;
      reals = product(reals, SerialProblem::extent(problem.axes[axis], complex));
    }
    memory = allocate(product(reals, problem.request.real_bytes()));
    parts = {memory.get(), static_cast<std::byte*>(memory.get()) + problem.request.real_bytes()};
  }

  /// The reals from one index of the axis before `axis` to the next.
  Index block(std::size_t axis) const { return axis == 0 ? reals : strides[axis - 1]; }

  bool complex;
  Index reals = complex ? 2 : 1;
  std::vector<Index> strides;
  std::shared_ptr<void> memory;
  Arrays::Parts parts;
};

class BufferedRoute final : public Route {
 public:
  explicit BufferedRoute(const SerialProblem& problem)
      : single_(problem.request.precision == ElementType::float32),
        in_(problem, problem.request.reads_complex()),
        out_(in_.complex == problem.request.writes_complex() ? in_
                                                             : DenseArray(problem, !in_.complex)) {
    const std::vector<Axis>& axes = problem.axes;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      gather_.push_back({problem.inputs(axes[axis]), axes[axis].in_stride, in_.strides[axis]});
      scatter_.push_back({problem.outputs(axes[axis]), out_.strides[axis], axes[axis].out_stride});
    }
    constexpr std::size_t group = max_dimensions - 1;
    for (std::size_t first = 0; first < axes.size(); first += group) {
      add_pass(problem, first, std::min(first + group, axes.size()));
    }
  }

  void run(const Arrays& arrays) override {
    copy(gather_, in_.complex, arrays.in, in_.parts);
    for (const Pass& pass : passes_) pass.route->run(pass.arrays);
    copy(scatter_, out_.complex, out_.parts, arrays.out);
  }

 private:
  struct Pass {
    std::unique_ptr<Route> route;
    Arrays arrays;
  };

  /// Transforms the axes from `first` up to `last`, with one loop outside them and one inside.
  void add_pass(const SerialProblem& problem, std::size_t first, std::size_t last) {
    const auto begin = problem.axes.begin();
    const auto has = [&](auto test) { return std::any_of(begin + first, begin + last, test); };
    if (!has([](const Axis& axis) { return axis.kind != Kind::none; })) return;
    const bool halves = has([](const Axis& axis) { return axis.kind == Kind::rfft; });
    const bool inverse = problem.request.family == Family::c2r;
    const DenseArray& spectrum = inverse ? in_ : out_;
    const DenseArray& from = halves ? in_ : spectrum;
    const DenseArray& to = halves ? out_ : spectrum;

    SerialProblem part{problem.request, {}, problem.threads};
    if (!halves && spectrum.complex) part.request.family = Family::complex;
    part.axes.push_back({from.reals / from.block(first), from.block(first), to.block(first)});
    for (std::size_t axis = first; axis < last; ++axis) {
      part.axes.push_back({begin[axis].n, from.strides[axis], to.strides[axis], begin[axis].kind});
    }
    const Index width = from.complex ? 2 : 1;
    if (from.block(last) > width)
      part.axes.push_back({from.block(last) / width, width, to.complex ? 2 : 1});
    Pass pass{make_direct_route(part, !halves, inverse && !halves), {from.parts, to.parts}};
    // The halved axis is the first to be transformed, and the last on the way back.
    passes_.insert(halves != inverse ? passes_.begin() : passes_.end(), std::move(pass));
  }

  void copy(const std::vector<Loop>& loops, bool complex, Arrays::Parts from,
            Arrays::Parts to) const {
    const auto walk = single_ ? (complex ? copy_loops<float, true> : copy_loops<float, false>)
                              : (complex ? copy_loops<double, true> : copy_loops<double, false>);
    walk(&loops.front(), &loops.back(), from, to);
  }

  bool single_;
  /// They share their memory, unless one is real and the other complex.
  DenseArray in_;
  DenseArray out_;
  std::vector<Loop> gather_;
  std::vector<Loop> scatter_;
  std::vector<Pass> passes_;
};

}  // namespace

std::unique_ptr<Route> make_buffered_route(const SerialProblem& problem) {
  return std::make_unique<BufferedRoute>(problem);
}

}  // namespace weft::fftw
