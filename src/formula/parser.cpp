#include "formula/parser.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <numbers>
#include <string>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_name_letter(char letter) {
  const int lower = letter | 0x20;
  return is_digit(letter) || letter == '_' || (lower >= 'a' && lower <= 'z');
}

std::optional<double> constant_named(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "inf") return std::numeric_limits<double>::infinity();
  return std::nullopt;
}

/// Python's, from the loosest to the tightest. 0 is for what is no binary operator.
enum Precedence { none, either, both, negation, comparison, bit_or, bit_and, sum, product, sign };

Precedence precedence_of(std::string_view symbol) {
  constexpr std::pair<std::string_view, Precedence> table[] = {
      {"or", either},    {"and", both},      {"<", comparison},  {"<=", comparison},
      {">", comparison}, {">=", comparison}, {"==", comparison}, {"!=", comparison},
      {"|", bit_or},     {"&", bit_and},     {"+", sum},         {"-", sum},
      {"*", product},    {"/", product},     {"//", product},    {"%", product}};
  for (const auto& [known, precedence] : table) {
    if (known == symbol) return precedence;
  }
  return none;
}

class Parser {
 public:
  Parser(std::string_view text, const Names& names) : text_(text), names_(names) {}

  std::vector<Number> run() try {
    advance();
    skip_separators();
    while (starts_assignment()) assign();
    std::vector<Number> results = list();
    skip_separators();
    if (!token_.empty()) unexpected("its end");
    return results;
  } catch (const Error& error) {
    refuse(error.what(), ", at ", place());
  }

 private:
  std::size_t start() const { return token_.data() - text_.data(); }

  /// The end of the text is an empty token. A line ends only outside brackets.
  void advance() {
    std::size_t first = token_.data() == nullptr ? 0 : start() + token_.size();
    for (;; first = text_.find('\n', first)) {
      first = std::min(text_.find_first_not_of(brackets_ > 0 ? " \t\r\n" : " \t\r", first),
                       text_.size());
      if (!text_.substr(first).starts_with('#')) break;
    }
    const std::string_view rest = text_.substr(first);
    token_ = rest.substr(0, token_length(rest));
    blame_ = first;
  }

  static std::size_t token_length(std::string_view rest) {
    for (const char* pair : {"**", "//", "<=", ">=", "==", "!="}) {
      if (rest.starts_with(pair)) return 2;
    }
    if (rest.empty() || (!is_name_letter(rest[0]) && rest[0] != '.')) return 1;
    const bool number = is_digit(rest[0]) || rest[0] == '.';
    const auto continues = [&](std::size_t at) {
      const bool exponent = (rest[at] == '+' || rest[at] == '-') && (rest[at - 1] | 0x20) == 'e';
      return is_name_letter(rest[at]) || (number && (rest[at] == '.' || exponent));
    };
    std::size_t length = 1;
    while (length < rest.size() && continues(length)) ++length;
    return length;
  }

  bool accept(std::string_view symbol) {
    if (token_ != symbol) return false;
    brackets_ += symbol == "(" ? 1 : symbol == ")" ? -1 : 0;
    advance();
    return true;
  }

  bool skip_separators() {
    const std::size_t before = start();
    while (accept(";") || accept("\n")) continue;
    return start() != before;
  }

  static std::string printable(std::string_view text) {
    std::string shown(text);
    for (char& letter : shown) {
      if (letter < ' ' || letter > '~') letter = letter == '\n' || letter == '\t' ? ' ' : '?';
    }
    return shown;
  }

  std::string place() const {
    const std::string_view before = text_.substr(0, blame_);
    const auto line = std::ranges::count(before, '\n');
    const std::size_t column = blame_ - (line == 0 ? 0 : before.rfind('\n') + 1);
    const std::string_view rest = text_.substr(blame_, 24);
    return concat(line > 0 ? concat("line ", line + 1, ", ") : "", "position ", column + 1,
                  rest.empty() ? "" : concat(": \"", printable(rest), "\""));
  }

  [[noreturn]] void unexpected(const char* wanted) const {
    if (token_ == "^") refuse("has '^'; a power is written **");
    if (token_.empty() || token_ == "\n") refuse("ends where it needs ", wanted);
    refuse("has '", printable(token_.substr(0, 32)), "' where it needs ", wanted);
  }

  bool at_name() const {
    return !token_.empty() && is_name_letter(token_[0]) && !is_digit(token_[0]);
  }

  bool starts_assignment() {
    if (!at_name()) return false;
    const std::string_view name = token_;
    advance();
    const bool assigns = token_ == "=";
    token_ = name;
    blame_ = start();
    return assigns;
  }

  void assign() {
    const std::string_view name = token_;
    if (!is_free_name(name)) refuse("assigns to '", name, "', which is a part of the language");
    advance();
    advance();
    const Number value = expression(either);
    locals_.insert_or_assign(name, value);
    if (!skip_separators()) unexpected("';' and a result");
  }

  std::vector<Number> list() {
    std::vector<Number> items{expression(either)};
    while (accept(",")) items.push_back(expression(either));
    return items;
  }

  /// Blames a refusal of `work` on the token at `position`.
  template <class Work>
  Number at(std::size_t position, const Work& work) {
    blame_ = position;
    Number result = work();
    blame_ = start();
    return result;
  }

  Number expression(int loosest) {
    if (++depth_ > deepest_formula) refuse("nests deeper than ", deepest_formula, " levels");
    Number left = operand(loosest);
    // In `a < b < c`, the second comparison is of b.
    std::optional<Number> compared;
    while (precedence_of(token_) >= loosest) {
      const std::string_view symbol = token_;
      const std::size_t position = start();
      const Precedence precedence = precedence_of(symbol);
      advance();
      const Number right = expression(precedence + 1);
      left = at(position, [&] {
        if (precedence != comparison || !compared) return apply_binary(symbol, left, right);
        return apply_binary("&", left, apply_binary(symbol, *compared, right));
      });
      compared = precedence == comparison ? std::optional(right) : std::nullopt;
    }
    --depth_;
    return left;
  }

  Number operand(int loosest) {
    const std::string_view symbol = token_;
    std::size_t position = start();
    if ((loosest <= negation && accept("not")) || accept("-") || accept("+") || accept("~")) {
      const Number value = expression(symbol == "not" ? negation : sign);
      return at(position, [&] { return apply_unary(symbol, value); });
    }
    const Number base = atom();
    position = start();
    if (!accept("**")) return base;
    const Number exponent = expression(sign);
    return at(position, [&] { return apply_binary("**", base, exponent); });
  }

  Number atom() {
    if (accept("(")) {
      const Number inner = expression(either);
      if (!accept(")")) unexpected("')'");
      return inner;
    }
    if (!at_name()) return literal();
    const std::string_view name = token_;
    const std::size_t position = start();
    advance();
    if (!accept("(")) return at(position, [&] { return value_of(name); });
    const std::vector<Number> arguments = list();
    if (!accept(")")) unexpected("')'");
    return at(position, [&] { return apply_function(name, arguments); });
  }

  Number literal() {
    const bool imaginary = token_.ends_with('j') || token_.ends_with('J');
    const char* end = token_.data() + token_.size() - (imaginary ? 1 : 0);
    double value = 0;
    const auto [stop, error] = std::from_chars(token_.data(), end, value);
    if (error == std::errc::result_out_of_range) refuse("has a number that a double cannot hold");
    if (error != std::errc() || stop != end) unexpected("a value");
    advance();
    return imaginary ? Number(0, value) : Number(value);
  }

  Number value_of(std::string_view name) const {
    if (const auto local = locals_.find(name); local != locals_.end()) return local->second;
    if (const auto constant = constant_named(name)) return Term(*constant);
    if (const auto known = names_(name)) return *known;
    if (is_function(name)) refuse("names the function '", name, "' without calling it");
    refuse("has the unknown name '", name.substr(0, 32), "'");
  }

  std::string_view text_;
  const Names& names_;
  std::map<std::string_view, Number> locals_;
  std::string_view token_;
  std::size_t blame_ = 0;
  int brackets_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Number> parse_formula(std::string_view text, const Names& names) {
  if (text.size() > longest_formula) {
    refuse("has ", text.size(), " characters, and the limit is ", longest_formula);
  }
  return Parser(text, names).run();
}

bool is_free_name(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_letter) &&
         !is_function(name) && !constant_named(name) && precedence_of(name) == none &&
         name != "not";
}

}  // namespace weft::detail
