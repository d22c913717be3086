#include "convert.hpp"

namespace weft::c {
namespace {

template <class Choice>
constexpr bool same_value(Choice choice, int value) {
  return static_cast<int>(choice) == value;
}

static_assert(same_value(ElementType::opaque, WEFT_OPAQUE - 1) &&
              same_value(Kind::dht, WEFT_KIND_DHT) &&
              same_value(SplitRule::fftw, WEFT_SPLIT_FFTW) &&
              same_value(Norm::forward, WEFT_NORM_FORWARD) &&
              same_value(Engine::vkfft, WEFT_ENGINE_VKFFT) &&
              same_value(Transport::nvshmem_pipelined, WEFT_TRANSPORT_NVSHMEM_PIPELINED) &&
              same_value(Effort::patient, WEFT_EFFORT_PATIENT));

/// Calls `visit` with the last value of the enumeration, and what C adds to its values.
template <class Visitor>
void visit_choice(const weft_choice& choice, const Visitor& visit) {
  switch (checked_choice(choice, WEFT_CHOICE_SPLIT_RULE, "weft_choice")) {
    case WEFT_CHOICE_TYPE:
      return visit(ElementType::opaque, 1);
    case WEFT_CHOICE_KIND:
      return visit(Kind::dht, 0);
    case WEFT_CHOICE_NORM:
      return visit(Norm::forward, 0);
    case WEFT_CHOICE_DEVICE:
      return visit(Device::gpu, 0);
    case WEFT_CHOICE_ENGINE:
      return visit(Engine::vkfft, 0);
    case WEFT_CHOICE_TRANSPORT:
      return visit(Transport::nvshmem_pipelined, 0);
    case WEFT_CHOICE_EFFORT:
      return visit(Effort::patient, 0);
    case WEFT_CHOICE_SPLIT_RULE:
      return visit(SplitRule::fftw, 0);
  }
}

}  // namespace

ElementType from_c(const weft_type& type) {
  if (checked_choice(type, WEFT_OPAQUE, "weft_type") == WEFT_UNSPECIFIED) {
    refuse("an element type is needed, not WEFT_UNSPECIFIED");
  }
  return static_cast<ElementType>(type - 1);
}

Element from_c(const weft_element& element) {
  const ElementType type = from_c(element.type);
  if (type == ElementType::opaque) return {type, element.bytes};
  if (element.bytes != 0 && element.bytes != size_of(type)) {
    refuse(std::string(name_of(type)) + " does not have " + std::to_string(element.bytes) +
           " bytes");
  }
  return type;
}

std::optional<Element> optional_element(const weft_element& element) {
  if (integer_in(element.type) == WEFT_UNSPECIFIED) return std::nullopt;
  return from_c(element);
}

weft_element to_c(Element element) {
  return {static_cast<weft_type>(static_cast<int>(element.type) + 1), element.bytes};
}

}  // namespace weft::c

using namespace weft::c;

weft_status weft_name_of(weft_choice choice, int value, const char** name) {
  return guard([&] {
    visit_choice(choice, [&](auto last, int shift) {
      required(name, "name") =
          weft::name_of(checked_choice(weft::Index{value} - shift, last, "value of this choice"));
    });
  });
}

weft_status weft_parse(weft_choice choice, const char* name, int* value) {
  return guard([&] {
    visit_choice(choice, [&](auto last, int shift) {
      required(value, "value") =
          static_cast<int>(weft::parse<decltype(last)>(&required(name, "name"))) + shift;
    });
  });
}
