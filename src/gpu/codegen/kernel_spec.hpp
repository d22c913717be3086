#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/roots.hpp"
#include "gpu/launch/kernel.hpp"
#include "gpu/stage/section.hpp"

namespace weft::detail {

/// How a call's addresses of one end reach a kernel.
struct Binding {
  End end;
  /// One pointer for each batch entry of each piece, and not one for each piece.
  bool separate = false;
  /// The word of the first pointer or, if `indirect`, of a table with room for them.
  int first_word = 0;
  bool indirect = false;
  /// A call whose pointers are not all multiples of this needs the `misaligned` kernel.
  Index alignment = 1;
};

/// How a variable of a formula reaches a kernel: as two doubles, or as a pointer and its strides.
struct VariableBinding {
  int slot = 0;
  int first_word = 0;
  /// For an array that has no strides of its own.
  Indices strides;
  /// From the array's first element to the kernel's first site.
  Indices skipped;
};

/// A kernel and its arguments, as far as they are known without a GPU. What differs between ranks
/// and chunks of equal extents is in the words, so that they share one binary.
struct KernelSpec {
  KernelSource source;
  Launch launch;
  std::string description;
  int sweeps = 1;
  std::vector<Index> words;
  /// To be copied to the GPU. Each of `table_words` holds an offset into it.
  std::vector<std::byte> tables;
  std::vector<int> table_words;
  std::vector<int> user_data_words;
  std::vector<Binding> bindings;
  std::vector<VariableBinding> variables;
};

/// Collects the parts of a kernel spec.
class KernelBuilder {
 public:
  explicit KernelBuilder(ElementType precision) : precision_(precision) {}

  ElementType precision() const { return precision_; }
  KernelSpec& spec() { return spec_; }

  // Each gives the number of a new word.
  int add_word(Index value);
  int add_real(double value);
  int add_table(std::span<const std::byte> bytes);
  /// In the kernel's precision.
  int add_real_table(std::span<const long double> values);
  int add_complex_table(std::span<const Root> values);
  int add_complex_table(std::span<const std::complex<double>> values);

  /// Includes a file of gpu/kernels.
  void require(const char* header) { headers_.insert(header); }

  /// Code in namespace weft::device, before the user's.
  void define(const std::string& code) { definitions_ += code; }
  /// Adds the source of a callback, and gives the namespace from which its function is seen.
  std::string include(const Callback& callback);
  /// Code at global scope: before the definitions, and after the user's.
  void declare_adapter(const std::string& code) { declarations_ += code; }
  void define_adapter(const std::string& code) { adapters_ += code; }
  int unique_number() { return numbers_++; }

  /// `body` uses `arguments` and what `header` declares, on indices below `extents`. The compiler
  /// leaves registers for `resident_blocks` on a multiprocessor.
  KernelSpec finish(const char* header, const std::string& body, const Indices& extents,
                    int resident_blocks = 1);

 private:
  ElementType precision_;
  KernelSpec spec_;
  std::set<std::string> headers_;
  std::string declarations_;
  std::string definitions_;
  std::string adapters_;
  std::vector<std::string> user_sources_;
  int numbers_ = 0;
};

/// The same kernel, for arrays that are aligned only as their real type.
KernelSource misaligned(KernelSource source);

/// The type of an element in device code.
std::string device_type(Element element);
/// In the kernel's precision.
std::string real_literal(long double value);

/// "List<4, 6>".
template <class Range>
std::string list_type(const Range& values) {
  std::string text;
  for (const Index value : values) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "List<" + text + ">";
}
/// Members of a generated struct.
std::string constant(const char* name, Index value, const char* type = "int");
std::string alias(const char* name, const std::string& type);

}  // namespace weft::detail
