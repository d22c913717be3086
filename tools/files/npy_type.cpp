#include "files/npy_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "refusal.hpp"

namespace weft::command {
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

struct KnownType {
  char family;
  int bytes;
  NpyType::Converter to_real;
  NpyType::Converter to_complex;
};

template <class Component, class Real = double>
constexpr KnownType real_numbers(char family) {
  return {family, sizeof(Component), convert<Component, Real, 1, 1>,
          convert<Component, Real, 1, 2>};
}

template <class Real>
constexpr KnownType complex_numbers() {
  return {'c', 2 * sizeof(Real), nullptr, convert<Real, Real, 2, 2>};
}

constexpr KnownType known_types[] = {
    real_numbers<Boolean>('b'),       real_numbers<std::int8_t>('i'),
    real_numbers<std::int16_t>('i'),  real_numbers<std::int32_t>('i'),
    real_numbers<std::int64_t>('i'),  real_numbers<std::uint8_t>('u'),
    real_numbers<std::uint16_t>('u'), real_numbers<std::uint32_t>('u'),
    real_numbers<std::uint64_t>('u'), real_numbers<Half, float>('f'),
    real_numbers<float, float>('f'),  real_numbers<double>('f'),
    complex_numbers<float>(),         complex_numbers<double>(),
};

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

NpyType NpyType::parse(std::string_view descr) {
  const bool has_order = descr.find_first_of("<>=|") == 0;
  const bool swapped = descr.find_first_of("<>") == 0 && descr[0] != native_order;
  const std::string_view code = sized_code(descr.substr(has_order ? 1 : 0));
  for (const KnownType& known : known_types) {
    if (code == concat(known.family, known.bytes)) return {known.family, known.bytes, swapped};
  }
  refuse("holds ", unsupported_values(code), " (dtype '", descr.substr(0, 32),
         "'); Weft reads bool, integer, half, single, double and complex values");
}

NpyType NpyType::of(ElementType type) {
  return {weft::is_complex(type) ? 'c' : 'f', static_cast<int>(size_of(type))};
}

std::string NpyType::descr() const { return concat(native_order, family, bytes); }

NpyType::Converter NpyType::converter(ElementType target) const {
  const KnownType* known = std::ranges::find_if(known_types, [&](const KnownType& candidate) {
    return candidate.family == family && candidate.bytes == bytes;
  });
  return weft::is_complex(target) ? known->to_complex : known->to_real;
}

}  // namespace weft::command
