#pragma once

#include <initializer_list>
#include <string>

namespace weft::detail {

/// A shared library opened at run time, with local scope. It is never unloaded, as such libraries
/// keep threads and exit handlers of their own.
class Library {
 public:
  /// Takes the first of `names` (such as "libnccl.so.2") that the process has loaded already, or
  /// else the first that is found by the loader, in a CUDA toolkit, in oneAPI, in the active
  /// Python or conda environment, or among Python's `nvidia` packages. If the environment variable
  /// `path_variable` is set, only the file that it names is tried. It does not throw.
  explicit Library(std::initializer_list<const char*> names, const char* path_variable = nullptr);

  explicit operator bool() const { return handle_ != nullptr; }
  /// Why it could not be opened.
  const std::string& problem() const { return problem_; }
  /// The file that was opened.
  const std::string& path() const { return path_; }

  /// Null if the symbol or the library is missing.
  void* find(const char* symbol) const;
  /// Throws `ErrorCode::unavailable` if the symbol or the library is missing.
  void* require(const char* symbol) const;

  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(require(symbol));
  }

 private:
  bool try_open(const std::string& file, int flags = 0);

  void* handle_ = nullptr;
  std::string path_;
  std::string problem_;
};

}  // namespace weft::detail
