#include "weft/choices.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/fail.hpp"

namespace weft::inline WEFT_ABI {

// Its header needs MPI.
enum class ExchangePrecision;
WEFT_API const char* name_of(ExchangePrecision value);

namespace {

/// What a choice is called, and its values in the order of the enumeration.
template <std::size_t Count>
struct Names {
  const char* topic;
  std::array<const char*, Count> values;
};

template <class... Values>
constexpr Names<sizeof...(Values)> names(const char* topic, Values... values) {
  return {topic, {values...}};
}

constexpr auto names_of(Direction) { return names("direction", "forward", "backward"); }
constexpr auto names_of(Norm) { return names("norm", "none", "backward", "ortho", "forward"); }
constexpr auto names_of(Device) { return names("device", "cpu", "gpu"); }
constexpr auto names_of(Effort) { return names("effort", "estimate", "measure", "patient"); }
constexpr auto names_of(ExchangePrecision) {
  return names("exchange precision", "full", "single", "half");
}
constexpr auto names_of(Kind) {
  return names("kind", "none", "fft", "rfft", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2",
               "dst3", "dst4", "r2hc", "hc2r", "dht");
}
constexpr auto names_of(SplitRule) { return names("split rule", "balanced", "fftw"); }
constexpr auto names_of(Engine) {
  return names("engine", "auto", "weft", "fftw", "mkl", "cufft", "vkfft");
}
constexpr auto names_of(Transport) {
  return names("transport", "auto", "shared", "alltoall", "datatype", "p2p", "pipelined", "ipc",
               "nccl", "nccl-pipelined", "nvshmem", "nvshmem-pipelined");
}
constexpr auto names_of(ElementType) {
  return names("element type", "float32", "float64", "complex64", "complex128", "int8", "uint8",
               "int16", "float16", "complex-int8", "complex-uint8", "complex-int16",
               "complex-float16", "int32", "int64", "opaque");
}

template <class Choice>
const char* lookup_name(Choice value) {
  const auto known = names_of(value).values;
  const auto position = static_cast<std::size_t>(value);
  return position < known.size() ? known[position] : "invalid";
}

}  // namespace

template <class Choice>
Choice parse(std::string_view name) {
  const auto [topic, known] = names_of(Choice{});
  const auto same_letter = [](unsigned char given, char wanted) {
    return (given == '_' ? '-' : std::tolower(given)) == wanted;
  };
  std::string list;
  for (std::size_t position = 0; position < known.size(); ++position) {
    const std::string_view wanted = known[position];
    if (std::equal(name.begin(), name.end(), wanted.begin(), wanted.end(), same_letter)) {
      return static_cast<Choice>(position);
    }
    list += detail::concat(position == 0 ? "" : ", ", wanted);
  }
  detail::refuse("unknown ", topic, " '", name, "'; expected one of ", list);
}

#define WEFT_DEFINE_CHOICE(Choice)                                 \
  const char* name_of(Choice value) { return lookup_name(value); } \
  template WEFT_API Choice parse<Choice>(std::string_view)
WEFT_DEFINE_CHOICE(Direction);
WEFT_DEFINE_CHOICE(Kind);
WEFT_DEFINE_CHOICE(SplitRule);
WEFT_DEFINE_CHOICE(Norm);
WEFT_DEFINE_CHOICE(Device);
WEFT_DEFINE_CHOICE(Engine);
WEFT_DEFINE_CHOICE(Transport);
WEFT_DEFINE_CHOICE(Effort);
WEFT_DEFINE_CHOICE(ExchangePrecision);
WEFT_DEFINE_CHOICE(ElementType);
#undef WEFT_DEFINE_CHOICE

}  // namespace weft::inline WEFT_ABI
