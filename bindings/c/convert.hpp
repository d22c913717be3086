#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "guard.hpp"
#include "weft/plan_base.hpp"

struct weft_plan {
  std::unique_ptr<weft::PlanBase> plan;
};

struct weft_workspace {
  weft::Workspace workspace;
};

namespace weft::c {

/// C's enumerations have C++'s values. C lets them hold any integer, which is read as such.
template <class Value>
Index integer_in(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    static_assert(sizeof value == sizeof(int));
    int integer = 0;
    std::memcpy(&integer, &value, sizeof integer);
    return integer;
  } else {
    return value;
  }
}

template <class Choice, class Value>
Choice checked_choice(const Value& value, Choice last, const char* name) {
  const Index integer = integer_in(value);
  if (integer < 0 || integer > static_cast<Index>(last)) {
    refuse(std::to_string(integer) + " is no " + name);
  }
  return static_cast<Choice>(integer);
}

inline Device device_of(const weft_device& device) {
  return checked_choice(device, Device::gpu, "weft_device");
}
template <class Value>
Transport transport_of(const Value& transport) {
  return checked_choice(transport, Transport::nvshmem_pipelined, "weft_transport");
}

ElementType from_c(const weft_type& type);
Element from_c(const weft_element& element);
/// Nothing for `WEFT_UNSPECIFIED`.
std::optional<Element> optional_element(const weft_element& element);
Indices from_c(const weft_indices& values);
Box from_c(const weft_box& box);
Placement from_c(const weft_placement& placement);
Layout from_c(const weft_layout& layout);
Variable from_c(const weft_variable& variable);
std::vector<double> from_c(const double* values, Index count, const char* name);
std::vector<Operation> from_c(const weft_operations& operations);

Options transform_options(const weft_options* callers);
ExchangeOptions exchange_options(const weft_options* callers);

weft_element to_c(Element element);
weft_indices to_c(const Indices& values);
/// C has no box without axes, so that one becomes an empty box of `dimensions`.
weft_layout to_c(const Layout& layout, int dimensions);

/// The plan as the kind that a call needs.
template <class Wanted>
Wanted& plan_as(const weft_plan* plan, const char* kind) {
  auto* wanted = dynamic_cast<Wanted*>(required(plan, "plan").plan.get());
  if (wanted == nullptr) refuse(std::string("this call needs ") + kind);
  return *wanted;
}

/// Memory for `weft_free`.
void* allocate_for_caller(std::size_t bytes, Device device);
/// The size of such memory, if it starts at `data`.
std::optional<std::size_t> allocated_bytes(const void* data);

}  // namespace weft::c
