#include "schedule/factor_step.hpp"

#include <array>
#include <bit>

#include "geometry/fail.hpp"
#include "schedule/host_factor.hpp"
#include "weft/operations.hpp"

namespace weft::detail {
namespace {

#include "schedule/factor_source.inc"

std::string cuda_type(ElementType type) {
  return concat(real_type(type) == ElementType::float32 ? "float" : "double",
                is_complex(type) ? "2" : "");
}

Callback cuda_factor(const Factor& factor, const FactorSite& site) {
  std::string words;
  for (const Word word : std::bit_cast<std::array<Word, sizeof(Factor) / sizeof(Word)>>(factor)) {
    words += concat(word, "ULL, ");
  }
  const int fast = site.rows.fast_axis - 1;
  const std::string to = cuda_type(site.to);
  const std::string head = concat("__forceinline__ ", to, " apply_factor(", cuda_type(site.from),
                                  " value, const weft::Point& at, void*)");
  const std::string position =
      concat("at.index[", 1 - fast, "] * ", site.rows.length, " + at.index[", fast, "]");
  const std::string call = concat("weft::detail::multiplied<", cuda_type(real_type(site.to)), ", ",
                                  to, ">(words, value, ", position, ")");
  return ops::cuda(concat(factor_source, head, " {\n  const weft::detail::Word words[] = {", words,
                          "};\n  return ", call, ";\n}\n"),
                   "apply_factor");
}

}  // namespace

Callback factor_callback(const Factor& factor, const FactorSite& site) {
  return ops::either(host_factor(factor, site), cuda_factor(factor, site));
}

Step factor_step(const Factor& factor, const FactorSite& site, const Box& box) {
  return {Elementwise{Position::middle, {factor_callback(factor, site)}, {0, 0}, box.lower}, box,
          site.to};
}

}  // namespace weft::detail
