#include "schedule/adapter.hpp"

#include "geometry/fail.hpp"
#include "weft/operations.hpp"

namespace weft::detail {
namespace {

template <class From, class To>
Callback host_adapter(const Adapter& adapter) {
  return ops::map<From, To>([adapter](From value, const ops::Where& at) -> To {
    const int fast = adapter.fold.fast_axis - 1;
    const Index index = at[1 - fast] * adapter.fold.row + at[fast];
    if (index >= adapter.limit) return 0;
    if (index > 0 && 2 * index < adapter.doubled_length) value += value;
    if constexpr (std::is_floating_point_v<To>) {
      return value.real();
    } else {
      return value;
    }
  });
}

template <class Real>
Callback host_adapter_in(const Adapter& adapter) {
  using Complex = std::complex<Real>;
  if (!is_complex(adapter.from)) return host_adapter<Real, Complex>(adapter);
  if (!is_complex(adapter.to)) return host_adapter<Complex, Real>(adapter);
  return host_adapter<Complex, Complex>(adapter);
}

std::string device_adapter(const Adapter& adapter) {
  const auto type = [](ElementType element) {
    return concat(real_type(element) == ElementType::float32 ? "float" : "double",
                  is_complex(element) ? "2" : "");
  };
  const int fast = adapter.fold.fast_axis - 1;
  const char* result = !is_complex(adapter.from) ? "{weight * value, 0}"
                       : is_complex(adapter.to)  ? "{weight * value.x, weight * value.y}"
                                                 : "weight * value.x";
  return concat("__device__ ", type(adapter.to), " adapt(", type(adapter.from),
                " value, const weft::Point& at, void*) {\n", "  const long long index = at.index[",
                1 - fast, "] * ", adapter.fold.row, " + at.index[", fast, "];\n",  //
                "  if (index >= ", adapter.limit, ") return {};\n",
                "  const float weight = index > 0 && 2 * index < ", adapter.doubled_length,
                " ? 2 : 1;\n",  //
                "  return ", result, ";\n}\n");
}

}  // namespace

Step adapter_step(const Adapter& adapter, const Box& box) {
  const bool single = real_type(adapter.from) == ElementType::float32;
  const Callback callback =
      ops::either(single ? host_adapter_in<float>(adapter) : host_adapter_in<double>(adapter),
                  ops::cuda(device_adapter(adapter), "adapt"));
  return {Elementwise{Position::middle, {callback}, {0, 0}, box.lower}, box, adapter.to};
}

}  // namespace weft::detail
