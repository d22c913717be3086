#pragma once

#include <set>
#include <string>
#include <type_traits>

#include "binding.hpp"

namespace weft::python {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// The C++ form of a plain Python value. Choices come as names and pointers as addresses.
template <class T>
T read_value(nb::handle value) {
  if constexpr (is_optional<T>) {
    return read_value<typename T::value_type>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return parse<T>(nb::cast<std::string>(value));
  } else if constexpr (std::is_pointer_v<T>) {
    return to_pointer(nb::cast<Address>(value));
  } else if constexpr (std::is_same_v<T, Indices>) {
    return read_indices(value);
  } else {
    return nb::cast<T>(value);
  }
}

template <class T>
std::vector<T> read_list(nb::handle value) {
  std::vector<T> items;
  for (const nb::handle item : nb::cast<nb::list>(value)) items.push_back(read_value<T>(item));
  return items;
}

/// Reads a dictionary into a struct.
class Fields {
 public:
  explicit Fields(nb::handle value) : values_(nb::cast<nb::dict>(value)) {}

  /// A missing key, or None, leaves the default.
  template <class T>
  void read(const char* key, T& target) {
    read(key, target, read_value<T>);
  }

  template <class T, class Reader>
  void read(const char* key, T& target, Reader reader) {
    known_.insert(key);
    if (!values_.contains(key) || values_[key].is_none()) return;
    try {
      target = reader(values_[key]);
    } catch (const nb::cast_error&) {
      throw nb::type_error(
          nb::str("the option {!r} cannot be {!r}").format(key, values_[key]).c_str());
    }
  }

  void refuse_unread() const {
    for (const auto [key, value] : values_) {
      if (known_.contains(nb::cast<std::string>(key))) continue;
      throw nb::type_error(nb::str("unknown option {!r}").format(key).c_str());
    }
  }

 private:
  nb::dict values_;
  std::set<std::string> known_;
};

}  // namespace weft::python
