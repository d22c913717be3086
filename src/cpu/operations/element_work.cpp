#include "cpu/operations/element_work.hpp"

#include <bit>
#include <utility>

#include "base/fail.hpp"
#include "base/roots.hpp"
#include "cpu/kernels.hpp"
#include "cpu/memory/reals.hpp"
#include "cpu/memory/strided_copy.hpp"
#include "cpu/operations/formula_work.hpp"
#include "cpu/operations/twiddle_work.hpp"

namespace weft::detail::cpu {
namespace {

/// Calls `function(input, output, i)` for each element. Unit strides get a loop that vectorises.
template <class In, class Out, class Function>
void each_element(const Run& run, Function function) {
  const auto* input = static_cast<const In*>(run.input);
  auto* output = static_cast<Out*>(run.output);
  const Index count = run.count;
  const Index input_stride = run.input_stride;
  const Index output_stride = run.output_stride;
  if (input_stride == 1 && output_stride == 1) {
    for (Index i = 0; i < count; ++i) function(input[i], output[i], i);
  } else {
    for (Index i = 0; i < count; ++i)
      function(input[i * input_stride], output[i * output_stride], i);
  }
}

template <class T>
constexpr bool complex_value = !std::is_floating_point_v<T>;

template <class A, class B>
auto product(A a, B b) {
  if constexpr (complex_value<A> && complex_value<B>) {
    return times(a, b);
  } else {
    return a * b;
  }
}

template <class T>
float widen(T sample) {
  return sample;
}

/// Moves the bits into place, and lets a multiplication correct the exponent's bias.
float widen(Half sample) {
  const std::uint32_t magnitude = (sample.bits & 0x7fffU) << 13;
  const float finite = std::bit_cast<float>(magnitude) * 0x1p112F;
  const std::uint32_t special = magnitude >= 0x0f800000U ? 0x7f800000U : 0;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(finite) | special |
                              (sample.bits & 0x8000U) << 16);
}

double widen(double sample) { return sample; }
double widen(std::int32_t sample) { return sample; }
double widen(std::int64_t sample) { return static_cast<double>(sample); }

template <class From, class Real>
ElementWork convert(bool complex, Real offset) {
  const auto function = [=](const Run& run) {
    const auto one = [=](From sample) { return static_cast<Real>(widen(sample)) - offset; };
    if (complex) {
      each_element<Pair<From>, Pair<Real>>(run, [=](Pair<From> in, Pair<Real>& out, Index) {
        out = {one(in.real), one(in.imag)};
      });
    } else {
      each_element<From, Real>(run, [=](From in, Real& out, Index) { out = one(in); });
    }
  };
  return {"convert", function,
          complex ? element_type_of<std::complex<Real>> : element_type_of<Real>};
}

template <class Real>
ElementWork make_convert(const Convert& operation) {
  const bool complex = is_complex(operation.from);
  const auto offset = static_cast<Real>(operation.offset);
  switch (real_type(operation.from)) {
    case ElementType::int8:
      return convert<std::int8_t>(complex, offset);
    case ElementType::uint8:
      return convert<std::uint8_t>(complex, offset);
    case ElementType::int16:
      return convert<std::int16_t>(complex, offset);
    case ElementType::int32:
      return convert<std::int32_t>(complex, offset);
    case ElementType::int64:
      return convert<std::int64_t>(complex, offset);
    case ElementType::float16:
      return convert<Half>(complex, offset);
    case ElementType::float32:
      return convert<float>(complex, offset);
    case ElementType::float64:
      return convert<double>(complex, offset);
    default:
      refuse("cannot convert from ", operation.from);
  }
}

/// Fetches the run that comes a few later if runs keep their distance. The processor finds long
/// runs by itself.
void fetch_later_run(const void* run, Index bytes) {
  constexpr Index longest = 2048;
  constexpr Index runs_ahead = 4;
  if (bytes > longest) return;
  thread_local Address previous = 0;
  const auto here = reinterpret_cast<Address>(run);
  const Address later = here + runs_ahead * (here - std::exchange(previous, here));
  for (Index at = 0; at < bytes; at += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(later + at));
  }
}

/// The operations on real or complex values of type `T`.
template <class T, class Real>
struct Arithmetic {
  const Elementwise& step;
  const Box& box;

  ElementWork operator()(const Scale& scale) const {
    const auto function = [factor = static_cast<Real>(scale.factor)](const Run& run) {
      each_element<T, T>(run, [=](const T& in, T& out, Index) { out = in * factor; });
    };
    return {"scale", function, element_type_of<T>};
  }

  template <class Factor>
  ElementWork multiply_by(const Multiply& multiply) const {
    using Result = decltype(product(T{}, Factor{}));
    const Kernels& kernels = kernels_for(element_type_of<Real>);
    const auto function = [&kernels, multiply, origin = step.origin,
                           corner = step.corner](const Run& run) {
      Index offset = (run.batch - corner[0]) * multiply.batch_stride;
      for (int axis = 0; axis < run.dimensions; ++axis) {
        offset += (run.index[axis] - origin[axis] - corner[axis + 1]) * multiply.strides[axis];
      }
      const Factor* factors = static_cast<const Factor*>(multiply.factors) + offset;
      const Index stride = multiply.strides[run.axis];
      if (stride == 1) fetch_later_run(factors, run.count * Index{sizeof(Factor)});
      if (complex_value<T> && complex_value<Factor> && stride == 1 && run.input_stride == 1 &&
          run.output_stride == 1) {
        return kernels.multiply(static_cast<std::byte*>(run.output),
                                static_cast<const std::byte*>(run.input), factors, run.count, {});
      }
      each_element<T, Result>(
          run, [=](const T& in, Result& out, Index i) { out = product(in, factors[i * stride]); });
    };
    return {"multiply", function, element_type_of<Result>};
  }

  ElementWork operator()(const Multiply& multiply) const {
    return is_complex(multiply.type) ? multiply_by<std::complex<Real>>(multiply)
                                     : multiply_by<Real>(multiply);
  }

  ElementWork operator()(const MultiplyAxis& multiply) const {
    const int axis = multiply.axis;
    std::vector<T> factors;
    for (Index index = box.lower[axis + 1]; index < box.upper[axis + 1]; ++index) {
      if constexpr (complex_value<T>) {
        factors.emplace_back(multiply.factors[index]);
      } else {
        factors.push_back(static_cast<T>(multiply.factors[index].real()));
      }
    }
    const Index first = box.lower[axis + 1] + step.origin[axis];
    const auto function = [factors = std::move(factors), axis, first](const Run& run) {
      const T* factor = &factors[run.index[axis] - first];
      const Index stride = run.axis == axis ? 1 : 0;
      each_element<T, T>(
          run, [=](const T& in, T& out, Index i) { out = product(in, factor[i * stride]); });
    };
    return {"multiply along an axis", function, element_type_of<T>};
  }

  ElementWork operator()(const SquaredMagnitude&) const {
    const auto function = [](const Run& run) {
      each_element<T, Real>(run, [](const T& in, Real& out, Index) {
        out = std::real(in) * std::real(in) + std::imag(in) * std::imag(in);
      });
    };
    return {"squared magnitude", function, element_type_of<Real>};
  }

  ElementWork operator()(const SumBatch& sum) const {
    const auto function = [sum, first = box.lower[0]](const Run& run) {
      if (sum.accumulate || (run.batch - first) % sum.group != 0) {
        each_element<T, T>(run, [](const T& in, T& out, Index) { out += in; });
      } else {
        each_element<T, T>(run, [](const T& in, T& out, Index) { out = in; });
      }
    };
    return {.name = "sum",
            .function = function,
            .output = element_type_of<T>,
            .group = sum.group,
            .sums = true};
  }

  template <class Other>
  ElementWork operator()(const Other&) const {
    fail(ErrorCode::internal, "an operation reached the CPU engine without being resolved");
  }
};

ElementWork make_callback_work(const Callback& callback, Element element) {
  if (!callback.cpu) refuse("a callback has no CPU form, but the plan runs on the CPU");
  return {.name = "callback",
          .function = callback.cpu,
          .output = callback.output.value_or(element),
          .raw = callback.raw,
          .output_fields = callback.input_fields > 0 ? callback.output_fields : 0,
          .line_axis = callback.line_axis,
          .user_data = callback.user_data};
}

}  // namespace

ElementWork make_element_work(const StageOperation& operation, const Elementwise& step,
                              const Box& box, Element element, ElementType precision) {
  if (const auto* callback = std::get_if<Callback>(&operation)) {
    return make_callback_work(*callback, element);
  }
  if (formula_in(operation) != nullptr) return make_formula_work(operation, step.corner, element);
  if (const auto* twiddle = std::get_if<MultiplyTwiddle>(&operation)) {
    return {"twiddle", twiddle_function(*twiddle), twiddle->to};
  }
  if (const auto* convert = std::get_if<Convert>(&operation)) {
    return with_real(precision, [&]<class Real>(Real) { return make_convert<Real>(*convert); });
  }
  const ElementType real = real_type(element.type);
  if (real != ElementType::float32 && real != ElementType::float64) {
    refuse("a ready-made operation needs real or complex values, but gets ", element.type);
  }
  return with_real(real, [&]<class Real>(Real) {
    return is_complex(element.type)
               ? std::visit(Arithmetic<std::complex<Real>, Real>{step, box}, operation)
               : std::visit(Arithmetic<Real, Real>{step, box}, operation);
  });
}

ElementWork make_copy_work(Element element) {
  const auto bytes = static_cast<Index>(element.bytes);
  const auto function = [bytes, copy = plane_copy(element, false)](const Run& run) {
    copy({.from = static_cast<const std::byte*>(run.input),
          .to = static_cast<std::byte*>(run.output),
          .element_bytes = bytes,
          .inner = {run.count, run.input_stride * bytes, run.output_stride * bytes}});
  };
  return {"copy", function, element};
}

}  // namespace weft::detail::cpu
