#include "gpu/codegen/kernel_spec.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <sstream>

#include "base/arithmetic.hpp"

namespace weft::detail {
namespace {

constexpr std::string_view aligned_line = "#define WEFT_ALIGNED true\n";

/// Several sources get a namespace each, so that their names may clash. Their includes stay
/// outside.
std::string user_code(const std::vector<std::string>& sources) {
  constexpr const char* restart = "#line 1 \"callback.cu\"\n";
  if (sources.size() == 1) return concat(restart, sources[0], "\n");
  std::string includes;
  std::string bodies;
  for (std::size_t number = 0; number < sources.size(); ++number) {
    bodies += concat("namespace weft_user_", number, " {\n", restart);
    std::istringstream lines(sources[number]);
    for (std::string line; std::getline(lines, line); bodies += "\n") {
      const std::size_t start = std::min(line.find_first_not_of(" \t"), line.size());
      if (line.compare(start, 8, "#include") == 0) {
        includes += line + "\n";
      } else {
        bodies += line;
      }
    }
    bodies += "}\n";
  }
  return includes + bodies;
}

}  // namespace

int KernelBuilder::add_word(Index value) {
  spec_.words.push_back(value);
  return static_cast<int>(spec_.words.size()) - 1;
}

int KernelBuilder::add_real(double value) {
  if (precision_ == ElementType::float64) return add_word(std::bit_cast<Index>(value));
  return add_word(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

int KernelBuilder::add_table(std::span<const std::byte> bytes) {
  std::vector<std::byte>& tables = spec_.tables;
  tables.resize(round_up(std::ssize(tables), 128));
  spec_.table_words.push_back(add_word(std::ssize(tables)));
  tables.insert(tables.end(), bytes.begin(), bytes.end());
  return spec_.table_words.back();
}

int KernelBuilder::add_real_table(std::span<const long double> values) {
  const auto rounded = [&](auto zero) {
    const std::vector<decltype(zero)> table(values.begin(), values.end());
    return add_table(std::as_bytes(std::span(table)));
  };
  return precision_ == ElementType::float64 ? rounded(0.0) : rounded(0.0F);
}

int KernelBuilder::add_complex_table(std::span<const Root> values) {
  return add_real_table({reinterpret_cast<const long double*>(values.data()), 2 * values.size()});
}

int KernelBuilder::add_complex_table(std::span<const std::complex<double>> values) {
  if (precision_ == ElementType::float64) return add_table(std::as_bytes(values));
  const std::vector<std::complex<float>> table(values.begin(), values.end());
  return add_table(std::as_bytes(std::span(table)));
}

std::string KernelBuilder::include(const Callback& callback) {
  const auto number =
      std::ranges::find(user_sources_, callback.cuda_source) - user_sources_.begin();
  if (number == std::ssize(user_sources_)) user_sources_.push_back(callback.cuda_source);
  std::string& names = spec_.source.callbacks;
  names += concat(names.empty() ? "'" : " or '", callback.cuda_name, "'");
  return concat("weft_user_", number);
}

KernelSpec KernelBuilder::finish(const char* header, const std::string& body,
                                 const Indices& extents, int resident_blocks) {
  // The kinds compute with up to eight times an index.
  const bool wide = *std::ranges::max_element(extents) >= Index{1} << 28;
  const int cluster = spec_.source.cluster;
  require(header);
  std::string includes;
  for (const std::string& name : headers_) includes += concat("#include \"", name, "\"\n");
  spec_.source.text = concat(
      aligned_line, "namespace weft::device {\nusing Real = ", device_type(precision_),
      ";\nusing Coordinate = ", wide ? "long long" : "int",
      ";\nconstexpr int dimensions = ", extents.size(),
      ";\nconstexpr int argument_words = ", spec_.words.size(), ";\n}\n", includes, declarations_,
      "namespace weft::device {\n", definitions_, "extern \"C\" __global__ void __launch_bounds__(",
      spec_.launch.threads, ", ", resident_blocks, ")",
      cluster > 0 ? concat(" __cluster_dims__(", cluster, ", 1, 1)") : "",
      "\nweft_kernel(const __grid_constant__ Arguments arguments) { follow_previous_kernel(); ",
      body, "; }\n}\n", user_code(user_sources_), "#line 1 \"adapter.cu\"\n", adapters_);
  return std::move(spec_);
}

KernelSource misaligned(KernelSource source) {
  source.text.replace(0, aligned_line.size(), "#define WEFT_ALIGNED false\n");
  return source;
}

std::string device_type(Element element) {
  if (is_complex(element.type)) return concat("Pair<", device_type(real_type(element.type)), ">");
  switch (element.type) {
    case ElementType::float32:
      return "float";
    case ElementType::float64:
      return "double";
    case ElementType::int8:
      return "signed char";
    case ElementType::uint8:
      return "unsigned char";
    case ElementType::int16:
      return "short";
    case ElementType::float16:
      return "weft::Half";
    case ElementType::int32:
      return "int";
    case ElementType::int64:
      return "long long";
    default:
      return concat("Bundle<unsigned char, ", element.bytes, ">");
  }
}

std::string real_literal(long double value) {
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "Real(%.21Lg)", value);
  return text.data();
}

std::string constant(const char* name, Index value, const char* type) {
  return concat("  static constexpr ", type, " ", name, " = ", value, ";\n");
}

std::string alias(const char* name, const std::string& type) {
  return concat("  using ", name, " = ", type, ";\n");
}

}  // namespace weft::detail
