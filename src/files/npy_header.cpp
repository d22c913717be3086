#include "files/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// Reads the few Python literals that a header is made of.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(concat("'", token, "'"));
  }

  void expect_end() {
    skip_blanks();
    if (!rest_.empty()) fail("its end");
  }

  /// Reads items with commas between them, and perhaps after the last, up to `closing`.
  template <class ReadItem>
  void items(std::string_view closing, const ReadItem& read_item) {
    while (!accept(closing)) {
      read_item();
      if (!accept(",")) return expect(closing);
    }
  }

  std::string_view string() {
    accept("u");
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const std::size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) fail("a string");
    const std::string_view result = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return result;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  Index extent() {
    skip_blanks();
    Index value = 0;
    const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) refuse("has a shape that overflows 63 bits");
    if (error != std::errc() || value < 0) fail("an extent");
    rest_.remove_prefix(stop - rest_.data());
    accept("L");  // Python 2 marked long integers.
    return value;
  }

 private:
  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    std::string found(rest_.substr(0, 16));
    std::ranges::replace_if(
        found, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
    refuse("has a damaged header: expected ", wanted, " at \"", found, "\"");
  }

  std::string_view rest_;
};

NpyHeader parse_dictionary(std::string_view text) {
  std::optional<ValueType> type;
  std::optional<bool> fortran_order;
  std::optional<Indices> shape;
  Literals literals(text);
  literals.expect("{");
  literals.items("}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (key == "descr") {
      if (literals.accept("[")) refuse("holds a structured array; save one field of it");
      type = ValueType::parse(literals.string());
    } else if (key == "fortran_order") {
      fortran_order = literals.boolean();
    } else if (key == "shape") {
      shape.emplace();
      literals.expect("(");
      literals.items(")", [&] {
        if (shape->size() > max_dimensions) refuse("has more than ", max_dimensions, " axes");
        shape->push_back(literals.extent());
      });
    } else {
      refuse("has a damaged header: a key is not descr, fortran_order or shape");
    }
  });
  literals.expect_end();
  if (!type || !fortran_order || !shape) {
    refuse("has a damaged header: it lacks ", !type ? "descr" : !shape ? "shape" : "fortran_order");
  }
  return {.type = *type, .shape = *shape, .fortran_order = *fortran_order};
}

}  // namespace

NpyHeader NpyHeader::parse(std::string_view start, Index file_bytes) {
  if (start.empty()) refuse("is empty, not a .npy file");
  if (start.starts_with("PK")) refuse("is a .npz (zip) archive; save one array with numpy.save");
  if (start.starts_with("\x89HDF")) refuse("is an HDF5 file, whose name must end in .h5 or .hdf5");
  if (!magic.starts_with(start.substr(0, magic.size()))) {
    refuse("is not a .npy file: it lacks NumPy's magic string");
  }
  const auto byte = [&](Index position) -> Index {
    if (position >= std::ssize(start)) refuse("is truncated inside its header");
    return static_cast<unsigned char>(start[position]);
  };
  const Index version = byte(6);
  if (version < 1 || version > 3 || byte(7) != 0) {
    refuse("has .npy version ", version, ".", byte(7), "; Weft reads 1.0, 2.0 and 3.0");
  }
  const Index first = version == 1 ? 10 : 12;
  Index length = 0;
  for (Index position = first - 1; position >= 8; --position) {
    length = length * 256 + byte(position);
  }
  if (first + length > most_bytes) {
    refuse("has a header of ", length, " bytes, over the limit of 64 KiB");
  }
  byte(first + length - 1);
  NpyHeader header = parse_dictionary(start.substr(first, length));
  header.offset = first + length;
  header.check_size(file_bytes);
  return header;
}

void NpyHeader::check_size(Index bytes) const {
  if (shape.empty()) refuse("holds a single value (0-d), which has no axis to transform");
  if (shape.contains(0)) refuse("holds an empty array, of shape ", shape);
  Index needed = type.bytes;
  for (const Index extent : shape) {
    if (__builtin_mul_overflow(needed, extent, &needed)) {
      refuse("has a shape, ", shape, ", whose size in bytes overflows 63 bits");
    }
  }
  if (needed > bytes - offset) {
    refuse("is truncated: its shape, ", shape, ", needs ", needed, " bytes of values, and it has ",
           bytes - offset);
  }
}

NpyHeader NpyHeader::of(const Indices& shape, ElementType type) {
  NpyHeader header{.type = ValueType::of(type), .shape = shape};
  header.offset = std::ssize(header.text());
  return header;
}

std::string NpyHeader::text() const {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = 10;
  std::string fields =
      concat("{'descr': '", type.descr(), "', 'fortran_order': ", fortran_order ? "True" : "False",
             ", 'shape': (", to_string(shape, ", "), shape.size() == 1 ? "," : "", "), }");
  fields.append(alignment - 1 - (preamble + fields.size()) % alignment, ' ').push_back('\n');
  const std::string version_and_length{'\1', '\0', static_cast<char>(fields.size() % 256),
                                       static_cast<char>(fields.size() / 256)};
  return concat(magic, version_and_length, fields);
}

Indices NpyHeader::order() const {
  Indices axes = shape;
  std::iota(axes.begin(), axes.end(), 0);
  if (fortran_order) std::ranges::reverse(axes);
  return axes;
}

}  // namespace weft::detail
