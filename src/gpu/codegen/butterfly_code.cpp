#include "gpu/codegen/butterfly_code.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/roots.hpp"

namespace weft::detail {
namespace {

/// A register times a factor. The factor waits until a sum can take it in as a multiply-add.
struct Term {
  /// Empty for a zero.
  std::string name;
  long double factor = 1;

  Term operator*(long double more) const { return {name, factor * more}; }
  bool is_unit() const { return std::abs(std::abs(factor) - 1) < 1e-18L; }
};

struct Value {
  Term x;
  Term y;

  Value operator*(long double factor) const { return {x * factor, y * factor}; }
  Value times_i() const { return {y * -1, x}; }
};

using Values = std::vector<Value>;

/// The length of the transforms that come last: a whole power of a prime if other primes remain.
Index outer_factor(Index radix) {
  Index prime = 2;
  while (radix % prime != 0) ++prime;
  Index power = prime;
  while (radix % (power * prime) == 0) power *= prime;
  return power < radix ? power : prime;
}

class ButterflyWriter {
 public:
  explicit ButterflyWriter(bool single) : single_(single) {}

  std::string write(Butterfly butterfly) {
    Values values;
    for (Index k = 0; k < butterfly.radix; ++k) {
      values.push_back(
          {{concat("%", 2 * k)}, butterfly.real ? Term{} : Term{concat("%", 2 * k + 1)}});
    }
    std::string moves;
    int operand = 0;
    for (const Value& result : transform(values)) {
      for (const Term& part : {result.x, result.y})
        moves += concat("mov", type(), " %", operand++, ",",
                        part.name.empty() ? literal(0) : settle(part).name, ";");
    }
    return concat("{.reg ", type(), " t<", registers_ + 1, ">;", text_, moves, "}");
  }

 private:
  const char* type() const { return single_ ? ".f32" : ".f64"; }

  std::string literal(long double value) const {
    std::array<char, 20> text{};
    if (single_) {
      std::snprintf(text.data(), text.size(), "0f%08x",
                    std::bit_cast<unsigned>(static_cast<float>(value)));
    } else {
      std::snprintf(text.data(), text.size(), "0d%016llx",
                    std::bit_cast<unsigned long long>(static_cast<double>(value)));
    }
    return text.data();
  }

  std::string emit(const char* instruction, const std::string& inputs) {
    std::string result = concat("t", registers_++);
    text_ += concat(instruction, type(), " ", result, ",", inputs, ";");
    return result;
  }

  /// The same value without a factor.
  Term settle(const Term& term) {
    if (term.name.empty()) return term;
    if (!term.is_unit()) return {emit("mul", concat(term.name, ",", literal(term.factor)))};
    return {term.factor < 0 ? emit("neg", term.name) : term.name};
  }

  /// One instruction. The sum keeps the factor of `a`, unless either has none.
  Term add(Term a, Term b) {
    if (a.name.empty() || b.name.empty()) return a.name.empty() ? b : a;
    if (b.is_unit() && !a.is_unit()) std::swap(a, b);
    if (a.is_unit()) a = settle(a);
    b.factor /= a.factor;
    if (b.is_unit())
      return {emit(b.factor < 0 ? "sub" : "add", concat(a.name, ",", b.name)), a.factor};
    return {emit("fma.rn", concat(b.name, ",", literal(b.factor), ",", a.name)), a.factor};
  }
  Value add(const Value& a, const Value& b) { return {add(a.x, b.x), add(a.y, b.y)}; }

  /// Times exp(-2πi k / period).
  Value rotate(const Value& value, Index k, Index period) {
    const Root root = unit_root(k, period);
    Value larger = value * root.real();
    Value smaller = value.times_i() * root.imag();
    if (std::abs(root.real()) < std::abs(root.imag())) std::swap(larger, smaller);
    return 4 * k % period == 0 ? larger : add(larger, smaller);
  }

  /// One part of the sums of opposite points gives its cosine sums after `start`, and one of their
  /// differences its sine sums. Part by part, a large butterfly needs few registers to spare.
  std::vector<Term> mix(const Values& values, Term Value::*part, const Value* start) {
    const Index radix = 2 * std::ssize(values) + 1;
    std::vector<Term> results;
    for (Index k = 1; k <= radix / 2; ++k) {
      const auto term = [&](Index j) {
        const Root root = unit_root(k * (j + 1) % radix, radix);
        return values[j].*part * (start != nullptr ? root.real() : root.imag());
      };
      // A long sum that kept a factor would need constants of its own.
      Term sum = start != nullptr ? add(start->*part, term(0))
                 : radix > 7      ? settle(term(0))
                                  : term(0);
      for (Index j = 1; j < radix / 2; ++j) sum = add(sum, term(j));
      results.push_back(sum);
    }
    return results;
  }

  Values transform_prime(const Values& values) {
    const Index radix = std::ssize(values);
    if (radix == 2) return {add(values[0], values[1]), add(values[0], values[1] * -1)};
    Values results = values;
    Values sums;
    Values differences;
    for (Index j = 1; j <= radix / 2; ++j) {
      sums.push_back(add(values[j], values[radix - j]));
      differences.push_back(add(values[j], values[radix - j] * -1));
      results[0] = add(results[0], sums.back());
    }
    const auto even_x = mix(sums, &Value::x, values.data());
    const auto even_y = mix(sums, &Value::y, values.data());
    // The assembler would mix cosines and sines, and hold the constants of both in registers. It
    // keeps them apart across this test, which never fails.
    if (!single_ && radix > 31)
      text_ += "{.reg .pred p;.reg .u32 n;mov.u32 n,%%nsmid;setp.eq.u32 p,n,0;@p trap;}";
    const auto odd_x = mix(differences, &Value::x, nullptr);
    const auto odd_y = mix(differences, &Value::y, nullptr);
    for (Index k = 0; k < radix / 2; ++k) {
      const Value even{even_x[k], even_y[k]};
      const Value odd = Value{odd_x[k], odd_y[k]}.times_i();
      results[k + 1] = add(even, odd);
      results[radix - 1 - k] = add(even, odd * -1);
    }
    return results;
  }

  /// Decimation in time. Factors without a common divisor need no twiddles between them.
  Values transform(const Values& values) {
    const Index radix = std::ssize(values);
    if (radix == 1) return values;
    const Index outer = outer_factor(radix);
    const Index inner = radix / outer;
    if (inner == 1) return transform_prime(values);
    const bool coprime = std::gcd(outer, inner) == 1;
    std::vector<Values> parts;
    for (Index r = 0; r < outer; ++r) {
      Values part;
      for (Index j = 0; j < inner; ++j)
        part.push_back(values[(j * outer + r * (coprime ? inner : 1)) % radix]);
      parts.push_back(transform(part));
    }
    Values results(radix);
    for (Index k = 0; k < inner; ++k) {
      Values column;
      for (Index r = 0; r < outer; ++r)
        column.push_back(coprime ? parts[r][k] : rotate(parts[r][k], r * k, radix));
      column = transform(column);
      for (Index m = k; m < radix; m += inner) results[m] = column[coprime ? m % outer : m / inner];
    }
    return results;
  }

  bool single_;
  std::string text_;
  Index registers_ = 0;
};

}  // namespace

std::string butterfly_ptx(Butterfly butterfly, ElementType precision) {
  return ButterflyWriter(precision == ElementType::float32).write(butterfly);
}

void define_butterflies(KernelBuilder& builder, const std::set<Butterfly>& butterflies) {
  const char* constraint = builder.precision() == ElementType::float32 ? "\"+f\"" : "\"+d\"";
  for (const Butterfly& butterfly : butterflies) {
    std::string operands;
    for (Index k = 0; k < butterfly.radix; ++k) {
      operands +=
          concat(k > 0 ? ", " : "", constraint, "(x[", k, "].x), ", constraint, "(x[", k, "].y)");
    }
    builder.define(concat("template <>\n__forceinline__ void forward_butterfly<", butterfly.radix,
                          ", ", butterfly.real, ">(Complex* x) {\n  asm(\"",
                          butterfly_ptx(butterfly, builder.precision()), "\" : ", operands,
                          ");\n}\n"));
  }
}

}  // namespace weft::detail
