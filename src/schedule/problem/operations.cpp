#include "schedule/problem/operations.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/roots.hpp"
#include "schedule/problem/description.hpp"
#include "schedule/problem/formulas.hpp"
#include "schedule/problem/line_twiddles.hpp"
#include "schedule/problem/shells.hpp"

namespace weft::detail {
namespace {

/// No rank should keep a table of a longer line, of which it holds only a part.
constexpr Index longest_centring_table = Index{1} << 16;

/// exp(2πi j·floor(n/2)/n), which moves frequency 0 to index n/2; `sign` -1 undoes it.
MultiplyAxis centring_factors(int number, const Axis& axis, int sign) {
  MultiplyAxis result{number, {}};
  Index step = 0;
  for (Index point = 0; point < axis.samples; ++point) {
    result.factors.emplace_back(unit_root(-sign * step, axis.length));
    step = (step + axis.length / 2) % axis.length;
  }
  return result;
}

/// Follows the element type and the batch through a list.
class Checker {
 public:
  Checker(const Problem& problem, const OperationSite& site)
      : problem_(problem),
        site_(site),
        computed_(site.physical ? problem.type : problem.spectral_type()),
        result_{{}, site.position, computed_, computed_, site.batch} {}

  CheckedOperations run(const std::vector<Operation>& operations) {
    for (const Operation& operation : operations) {
      name_ = operation_name(operation);
      first_ = &operation == &operations.front();
      last_ = &operation == &operations.back();
      std::visit([&](const auto& specific) { take(specific); }, operation);
    }
    if (site_.position != Position::store && result_.output != computed_) {
      reject("gives ", result_.output.type, ", but the transform takes ", computed_.type);
    }
    if (site_.position == Position::store && problem_.shells) {
      name_ = "sum into shells";
      need_numbers();
      result_.operations.emplace_back(sum_shells(problem_, result_.output.type));
      result_.raw = true;
    }
    return result_;
  }

 private:
  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    constexpr std::array places{"on load", "in the middle", "on store"};
    refuse("the operation '", name_, "' ", places[static_cast<int>(site_.position)], " ", parts...);
  }

  bool opens() const { return first_ && site_.position == Position::load; }
  bool closes() const { return last_ && site_.position == Position::store && !problem_.shells; }

  void need_numbers() const {
    if (real_type(result_.output.type) != real_type(problem_.type)) {
      reject("needs elements of the transform's precision, not ", result_.output.type);
    }
  }

  void take(Callback callback) {
    if (site_.device == Device::cpu && !callback.cpu) {
      reject("has no CPU form, but the plan runs on the host");
    }
    if (site_.device == Device::gpu && (callback.cuda_source.empty() || callback.line_axis)) {
      reject(callback.line_axis ? "takes whole lines" : "has no CUDA source",
             ", so it cannot run on a GPU");
    }
    if (callback.raw && !opens() && !closes()) {
      reject("is raw, so it must be the first on load or the last on store");
    }
    const bool fields = callback.input_fields != 0 || callback.output_fields != 0;
    if ((fields || callback.line_axis) && site_.position != Position::middle) {
      reject("takes fields or lines, which only the middle of a convolution offers");
    }
    if (fields && (callback.input_fields != result_.batch || callback.output_fields < 1)) {
      reject("takes ", callback.input_fields, " fields and gives ", callback.output_fields,
             ", but the batch has ", result_.batch);
    }
    if (fields && problem_.options.split_batch)
      reject("takes fields, so the batch cannot be split");
    if (opens()) result_.input = result_.output = callback.input.value_or(computed_);
    if (callback.input.value_or(result_.output) != result_.output) {
      reject("takes ", callback.input->type, ", but gets ", result_.output.type);
    }
    callback.input = result_.output;
    const bool feeds_transform = last_ && site_.position != Position::store;
    result_.output = callback.output.value_or(feeds_transform ? computed_ : result_.output);
    callback.output = result_.output;
    if (callback.input->bytes == 0 || result_.output.bytes == 0) reject("has elements of no size");
    if (fields) result_.batch = callback.output_fields;
    result_.raw = result_.raw || callback.raw;
    result_.operations.emplace_back(std::move(callback));
  }

  void take(const Convert& convert) {
    if (!opens()) reject("must be the first on load");
    if (complex_type(convert.from) == ElementType::opaque) reject("cannot read ", convert.from);
    result_.input = convert.from;
    result_.output =
        is_complex(convert.from) ? complex_type(problem_.type) : real_type(problem_.type);
    result_.operations.emplace_back(convert);
  }

  void take(const Scale& scale) {
    need_numbers();
    result_.operations.emplace_back(scale);
  }

  void take(const Multiply& multiply) {
    need_numbers();
    if (multiply.type != result_.output.type && multiply.type != real_type(result_.output.type)) {
      reject("has ", multiply.type, " factors for ", result_.output.type, " elements");
    }
    const Indices& strides = multiply.strides;
    if ((!strides.empty() && strides.size() != problem_.dimensions() - 1) ||
        multiply.batch_stride < 0 ||
        std::any_of(strides.begin(), strides.end(), [](Index stride) { return stride < 0; })) {
      reject("needs one stride for each axis, and none negative");
    }
    result_.operations.emplace_back(multiply);
  }

  void take(const MultiplyAxis& multiply) {
    need_numbers();
    const int number = multiply.axis;
    if (number < 0 || number + 1 >= problem_.dimensions()) reject("names no axis: ", number);
    const Axis& axis = problem_.axes[number + 1];
    const Index extent = site_.physical ? axis.samples : axis.spectral_extent();
    if (std::ssize(multiply.factors) != extent) {
      reject("has ", multiply.factors.size(), " factors for the ", extent, " indices of axis ",
             number);
    }
    for (const std::complex<double>& factor : multiply.factors) {
      if (factor.imag() != 0 && !is_complex(result_.output.type)) {
        reject("needs complex factors on axis ", number, ", but the elements are real");
      }
    }
    result_.operations.emplace_back(multiply);
  }

  void take(const Centre& /*centre*/) {
    if (!site_.physical || site_.position == Position::middle) {
      reject("acts on the physical side: on the forward load or the backward store");
    }
    const auto& axes = problem_.axes;
    if (std::none_of(axes.begin(), axes.end(), [](auto& axis) { return axis.kind == Kind::fft; })) {
      reject("finds no fft axis");
    }
    for (int axis = 1; axis < problem_.dimensions(); ++axis) {
      if (axes[axis].kind != Kind::fft) continue;
      if (axes[axis].modes != axes[axis].length) reject("cannot shift an axis with fewer modes");
      const int sign = site_.position == Position::load ? 1 : -1;
      if (problem_.dimensions() == 2 && axes[axis].samples > longest_centring_table &&
          result_.output == computed_) {
        const Twiddle twiddle =
            centring_twiddle(axes[axis].length, problem_.options.origin[0], sign);
        result_.operations.emplace_back(
            MultiplyTwiddle{twiddle, {}, computed_.type, computed_.type});
      } else {
        take(centring_factors(axis - 1, axes[axis], sign));
      }
    }
  }

  void take(const SquaredMagnitude& magnitude) {
    need_numbers();
    result_.output = real_type(result_.output.type);
    result_.operations.emplace_back(magnitude);
  }

  void take(const SumBatch& sum) {
    need_numbers();
    if (!closes()) reject("must be the last on store");
    if (sum.group < 1 || result_.batch % sum.group != 0) {
      reject("cannot cut a batch of ", result_.batch, " into groups of ", sum.group);
    }
    if (sum.accumulate && problem_.options.in_place) reject("cannot add to its own input");
    result_.batch /= sum.group;
    result_.operations.emplace_back(sum);
  }

  Evaluate compile(const Formula& formula, ElementType wanted, int line_axis = -1) const {
    need_numbers();
    try {
      return compile_formula(problem_, formula,
                             {site_.physical, site_.position == Position::middle, result_.batch,
                              result_.output.type, wanted, line_axis});
    } catch (const Error& error) {
      reject(error.what());
    }
  }

  void take(const Formula& formula) {
    const bool feeds_transform = last_ && site_.position != Position::store;
    const Evaluate evaluate =
        compile(formula, feeds_transform ? computed_.type : ElementType::opaque);
    if (evaluate.input_fields > 0) result_.batch = evaluate.output_fields;
    result_.output = evaluate.output;
    result_.operations.emplace_back(evaluate);
  }

  void take(const Tridiagonal& solve) {
    if (site_.position != Position::middle) {
      reject("takes lines, which only the middle of a convolution offers");
    }
    const int number = problem_.line_axis();
    const Axis& axis = problem_.axes[number];
    const Index extent = site_.physical ? axis.samples : axis.spectral_extent();
    for (const auto* band : {&solve.lower, &solve.diagonal, &solve.upper}) {
      if (std::ssize(*band) == extent) continue;
      reject("has a band of ", band->size(), " coefficients for the ", extent, " indices of axis ",
             solve.axis);
    }
    SolveLines lines{number,
                     solve.lower,
                     solve.diagonal,
                     solve.upper,
                     compile(solve.shift, real_type(problem_.type), number),
                     result_.output.type};
    lines.lower.front() = lines.upper.back() = 0;
    result_.operations.emplace_back(std::move(lines));
  }

  const Problem& problem_;
  OperationSite site_;
  Element computed_;
  CheckedOperations result_;
  const char* name_ = "";
  bool first_ = false;
  bool last_ = false;
};

}  // namespace

CheckedOperations check_operations(const Problem& problem, const std::vector<Operation>& operations,
                                   const OperationSite& site) {
  return Checker(problem, site).run(operations);
}

Side side_of(const Problem& problem, bool physical, const Box& box,
             const CheckedOperations& checked) {
  const bool stores = checked.position == Position::store;
  Side side = side_of(problem, physical, box, stores ? checked.output : checked.input);
  side.raw = checked.raw;
  side.batch = checked.batch;
  for (const StageOperation& operation : checked.operations) {
    if (const auto* sum = std::get_if<SumBatch>(&operation)) side.accumulates = sum->accumulate;
  }
  return side;
}

Elementwise elementwise_of(const CheckedOperations& checked, const Layout& layout, const Box& box,
                           const Indices& origin) {
  Elementwise step{checked.position, checked.operations, origin, box.lower};
  for (StageOperation& operation : step.operations) {
    auto* multiply = std::get_if<Multiply>(&operation);
    if (multiply != nullptr && multiply->strides.empty()) multiply->strides = layout.strides;
    if (auto* evaluate = std::get_if<Evaluate>(&operation)) evaluate->strides = layout.strides;
    if (auto* solve = std::get_if<SolveLines>(&operation)) solve->shift.strides = layout.strides;
  }
  return step;
}

}  // namespace weft::detail
