#include "files/value_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy takes any byte but 0 as true.
struct Boolean {
  std::uint8_t byte;
};

template <class Number>
Number value_of(Number number) {
  return number;
}

int value_of(Boolean boolean) { return boolean.byte != 0 ? 1 : 0; }

float value_of(Half half) {
  // In a float's fields, the bits are too small by the difference of the two exponent biases.
  const std::uint32_t fields = (half.bits & 0x7fffU) << 13U;
  const bool finite = (half.bits & 0x7c00U) != 0x7c00U;
  const float magnitude =
      finite ? std::bit_cast<float>(fields) * 0x1p112F : std::bit_cast<float>(fields | 0x7f800000U);
  return (half.bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

template <class Component>
auto load(const std::byte* from, bool swapped) {
  std::array<std::byte, sizeof(Component)> bytes;
  std::memcpy(bytes.data(), from, bytes.size());
  if (swapped) std::ranges::reverse(bytes);
  return value_of(std::bit_cast<Component>(bytes));
}

/// `Given` and `Wanted` count components: 1 for a real number and 2 for a complex one.
template <class Component, class Real, int Given, int Wanted>
void convert(const std::byte* from, bool swapped, Index count, void* to, Index stride) {
  for (Index i = 0; i < count; ++i) {
    Real* element = static_cast<Real*>(to) + i * stride * Wanted;
    for (int part = 0; part < Given; ++part, from += sizeof(Component)) {
      element[part] = static_cast<Real>(load<Component>(from, swapped));
    }
    if constexpr (Wanted > Given) element[1] = 0;
  }
}

/// Keeps every bit.
template <class Component, int Parts>
void copy(const std::byte* from, bool swapped, Index count, void* to, Index stride) {
  constexpr Index bytes = sizeof(Component) * Parts;
  if (!swapped && stride == 1) {
    std::memcpy(to, from, count * bytes);
    return;
  }
  for (Index i = 0; i < count; ++i) {
    std::byte* element = static_cast<std::byte*>(to) + i * stride * bytes;
    std::memcpy(element, from + i * bytes, bytes);
    for (int part = 0; swapped && part < Parts; ++part, element += sizeof(Component)) {
      std::reverse(element, element + sizeof(Component));
    }
  }
}

struct KnownType {
  char family;
  int bytes;
  /// `opaque` if Weft has no such element.
  ElementType element;
  ValueType::Converter to_same;
  /// To the first four of `ElementType`.
  std::array<ValueType::Converter, 4> to_computed;
};

template <class Component>
constexpr KnownType real_numbers(char family) {
  return {family,
          sizeof(Component),
          element_type_of<Component>,
          copy<Component, 1>,
          {convert<Component, float, 1, 1>, convert<Component, double, 1, 1>,
           convert<Component, float, 1, 2>, convert<Component, double, 1, 2>}};
}

template <class Real>
constexpr KnownType complex_numbers() {
  return {'c',
          2 * sizeof(Real),
          element_type_of<std::complex<Real>>,
          copy<Real, 2>,
          {nullptr, nullptr, convert<Real, float, 2, 2>, convert<Real, double, 2, 2>}};
}

constexpr KnownType known_types[] = {
    real_numbers<Boolean>('b'),       real_numbers<std::int8_t>('i'),
    real_numbers<std::int16_t>('i'),  real_numbers<std::int32_t>('i'),
    real_numbers<std::int64_t>('i'),  real_numbers<std::uint8_t>('u'),
    real_numbers<std::uint16_t>('u'), real_numbers<std::uint32_t>('u'),
    real_numbers<std::uint64_t>('u'), real_numbers<Half>('f'),
    real_numbers<float>('f'),         real_numbers<double>('f'),
    complex_numbers<float>(),         complex_numbers<double>(),
};

const KnownType& known_as(const ValueType& type) {
  return *std::ranges::find_if(known_types, [&](const KnownType& known) {
    return known.family == type.family && known.bytes == type.bytes;
  });
}

/// The names and letters that NumPy takes for a type, as on 64-bit Linux.
std::string_view sized_code(std::string_view code) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"b1", " ? bool bool_ "},
      {"i1", " b int8 byte "},
      {"i2", " h int16 short "},
      {"i4", " i int32 intc "},
      {"i8", " l q n p int64 int int_ intp long longlong "},
      {"u1", " B uint8 ubyte "},
      {"u2", " H uint16 ushort "},
      {"u4", " I uint32 uintc "},
      {"u8", " L Q N P uint64 uint uintp ulong ulonglong "},
      {"f2", " e float16 half "},
      {"f4", " f float32 single "},
      {"f8", " d float64 float double "},
      {"f16", " g float128 longdouble "},
      {"c8", " F complex64 csingle "},
      {"c16", " D complex128 complex cdouble "},
      {"c32", " G complex256 clongdouble "}};
  if (code.find(' ') != std::string_view::npos) return code;
  for (const auto& [sized, others] : spellings) {
    if (others.find(concat(" ", code, " ")) != std::string_view::npos) return sized;
  }
  return code;
}

const char* unsupported_values(std::string_view code) {
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") return "long double values";
  if (code.starts_with('O')) return "Python objects";
  if (code.starts_with('S') || code.starts_with('U')) return "strings";
  if (code.starts_with('M') || code.starts_with('m')) return "dates or durations";
  if (code.starts_with('V')) return "raw or structured records";
  return "values of an unknown type";
}

}  // namespace

ValueType ValueType::parse(std::string_view descr) {
  const bool has_order = descr.find_first_of("<>=|") == 0;
  const bool swapped = descr.find_first_of("<>") == 0 && descr[0] != native_order;
  const std::string_view code = sized_code(descr.substr(has_order ? 1 : 0));
  for (const KnownType& known : known_types) {
    if (code == known.family + std::to_string(known.bytes))
      return {known.family, known.bytes, swapped};
  }
  refuse("holds ", unsupported_values(code), " (dtype '", descr.substr(0, 32),
         "'); Weft reads bool, integer, half, single, double and complex values");
}

ValueType ValueType::of(ElementType type) {
  const KnownType* known = std::ranges::find(known_types, type, &KnownType::element);
  if (type == ElementType::opaque || known == std::end(known_types)) {
    refuse("a file cannot hold ", type, " elements");
  }
  return {known->family, known->bytes};
}

std::string ValueType::descr() const {
  const char other_order = native_order == '<' ? '>' : '<';
  return std::string{swapped ? other_order : native_order, family} + std::to_string(bytes);
}

bool ValueType::is(ElementType type) const {
  return !swapped && type != ElementType::opaque && known_as(*this).element == type;
}

ValueType::Converter ValueType::converter(ElementType target) const {
  const KnownType& known = known_as(*this);
  if (target != ElementType::opaque && target == known.element) return known.to_same;
  const auto number = static_cast<std::size_t>(target);
  return number < known.to_computed.size() ? known.to_computed[number] : nullptr;
}

}  // namespace weft::detail
