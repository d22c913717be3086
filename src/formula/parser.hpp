#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "formula/numbers.hpp"

namespace weft::detail {

inline constexpr std::size_t longest_formula = 8192;
inline constexpr int deepest_formula = 64;

/// The value of a name, if it has one. It may refuse the name.
using Names = std::function<std::optional<Number>(std::string_view)>;

/// The results of a formula. A refusal reads on from the formula's name, "has an unknown name", and
/// ends with the position.
std::vector<Number> parse_formula(std::string_view text, const Names& names);

/// Whether a formula could use it as a name for something new.
bool is_free_name(std::string_view name);

}  // namespace weft::detail
