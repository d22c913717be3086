#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <string>

#include "weft/error.hpp"
#include "weft/weft.h"

namespace weft::c {

/// Keeps the message of the exception in flight, and returns its status.
weft_status record_failure() noexcept;

/// The one place where exceptions become statuses.
template <class Work>
weft_status guard(Work&& work) noexcept {
  try {
    work();
    return WEFT_SUCCESS;
  } catch (...) {
    return record_failure();
  }
}

/// Collective. Throws on all ranks if `status`, which comes from `guard`, is a failure on any.
void share_status(MPI_Comm comm, weft_status status);

/// Collective. Reads the arguments of a collective call, so that one rank's mistake fails all.
template <class Read>
void read_together(MPI_Comm comm, const Read& read) {
  share_status(comm, guard(read));
}

/// Collective. A handle for what `make()` returns, on all ranks or on none.
template <class Make>
auto* new_together(MPI_Comm comm, const Make& make) {
  std::unique_ptr<decltype(make())> handle;
  share_status(comm, guard([&] { handle = std::make_unique<decltype(make())>(make()); }));
  return handle.release();
}

[[noreturn]] void refuse(const std::string& message);
/// Says what is wrong with the argument `name`.
[[noreturn]] void refuse(const char* name, const std::string& fault);

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse(name, "is null");
  return *pointer;
}

/// Keeps a text until this thread's next.
void return_text(const char** text, std::string value);

/// The size that each growing structure had in the first release.
template <class Sized>
inline constexpr std::size_t first_size = 0;
template <>
inline constexpr std::size_t first_size<weft_options> = offsetof(weft_options, backward_store) +
                                                        sizeof(weft_operations);
template <>
inline constexpr std::size_t first_size<weft_operation> = offsetof(weft_operation, user_data) +
                                                          sizeof(void*);
template <>
inline constexpr std::size_t first_size<weft_call> = offsetof(weft_call, user_data) + sizeof(void*);
template <>
inline constexpr std::size_t first_size<weft_info> = offsetof(weft_info, buffer_workspace_bytes) +
                                                     sizeof(std::size_t);
template <>
inline constexpr std::size_t first_size<weft_side_info> = offsetof(weft_side_info, accumulates) +
                                                          sizeof(int);
template <>
inline constexpr std::size_t first_size<weft_layouts> = offsetof(weft_layouts, grid) +
                                                        sizeof(weft_indices);
template <>
inline constexpr std::size_t first_size<weft_shells> = offsetof(weft_shells, cross) + sizeof(int);
template <>
inline constexpr std::size_t first_size<weft_shell_info> = offsetof(weft_shell_info,
                                                                    mean_wavenumbers) +
                                                           sizeof(void*);
template <>
inline constexpr std::size_t first_size<weft_file_options> = offsetof(weft_file_options, durable) +
                                                             sizeof(int);
template <>
inline constexpr std::size_t first_size<weft_file_info> = offsetof(weft_file_info, type) +
                                                          sizeof(weft_type);
template <>
inline constexpr std::size_t first_size<weft_outbox> = offsetof(weft_outbox, fault) + sizeof(void*);

template <class Sized>
void check_size(const Sized& given, const char* name) {
  if (given.size >= first_size<Sized> && given.size <= sizeof given) return;
  refuse(name, "has the size " + std::to_string(given.size) +
                   ": it was not initialised, or comes from a later version of Weft");
}

/// A structure of the caller's version as one of this version, in which it may have more fields.
template <class Sized>
Sized upgraded(const Sized* given, Sized defaults, const char* name) {
  if (given == nullptr) return defaults;
  check_size(*given, name);
  std::memcpy(&defaults, given, given->size);
  return defaults;
}

/// Fills as much of the caller's structure as its version has.
template <class Sized>
void return_sized(Sized* callers, Sized whole, const char* name) {
  check_size(required(callers, "info"), name);
  whole.size = callers->size;
  std::memcpy(callers, &whole, whole.size);
}

}  // namespace weft::c
