#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <sstream>

#include "gpu/codegen/butterfly_code.hpp"

// Runs the generated instructions on the host, in double precision.

namespace weft::test {
namespace {

using Registers = std::map<std::string, double>;

double value_of(const Registers& registers, const std::string& operand) {
  if (!operand.starts_with("0d")) return registers.at(operand);
  return std::bit_cast<double>(std::stoull(operand.substr(2), nullptr, 16));
}

void interpret(std::string ptx, Registers& registers) {
  // Inner blocks compute nothing.
  for (std::size_t start = 0; (start = ptx.find('{', 1)) != std::string::npos;)
    ptx.erase(start, ptx.find('}', start) + 1 - start);
  std::ranges::replace(ptx, ',', ' ');
  std::istringstream statements(ptx.substr(ptx.find(';') + 1));
  for (std::string statement; std::getline(statements, statement, ';') && statement != "}";) {
    std::istringstream words(statement);
    std::string name;
    std::string result;
    words >> name >> result;
    std::vector<double> in;
    for (std::string word; words >> word;) in.push_back(value_of(registers, word));
    in.resize(3);
    const std::map<std::string, double> outcomes{
        {"add.f64", in[0] + in[1]}, {"sub.f64", in[0] - in[1]},
        {"mul.f64", in[0] * in[1]}, {"neg.f64", -in[0]},
        {"mov.f64", in[0]},         {"fma.rn.f64", std::fma(in[0], in[1], in[2])}};
    registers[result] = outcomes.at(name);
  }
}

double error_of_butterfly(detail::Butterfly butterfly) {
  const auto part = [](Index number) { return "%" + std::to_string(number); };
  std::vector<std::complex<long double>> inputs;
  Registers registers;
  for (Index j = 0; j < butterfly.radix; ++j) {
    const double x = registers[part(2 * j)] = std::sin(j * j + 1);
    const double y = registers[part(2 * j + 1)] = butterfly.real ? 0 : std::cos(3 * j * j);
    inputs.emplace_back(x, y);
  }
  interpret(detail::butterfly_ptx(butterfly, ElementType::float64), registers);
  long double error = 0;
  long double size = 0;
  for (Index k = 0; k < butterfly.radix; ++k) {
    std::complex<long double> sum = 0;
    for (Index j = 0; j < butterfly.radix; ++j) {
      sum += inputs[j] *
             std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (j * k) / butterfly.radix);
    }
    error +=
        norm(sum - std::complex<long double>(registers[part(2 * k)], registers[part(2 * k + 1)]));
    size += norm(sum);
  }
  return static_cast<double>(std::sqrt(error / size));
}

TEST(Butterflies, AreDirectSumsAtEveryRadix) {
  for (Index radix = 1; radix <= 64; ++radix) {
    EXPECT_LT(error_of_butterfly({radix, false}), 3e-16) << radix;
    if (radix % 2 == 0) continue;
    EXPECT_LT(error_of_butterfly({radix, true}), 3e-16) << radix;
  }
}

}  // namespace
}  // namespace weft::test
