// How the ranks of a channel come to throw the same error, even when one has no memory left.

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "base/fail.hpp"
#include "comm/calls.hpp"
#include "comm/channel.hpp"

namespace weft::detail {
namespace {

struct Fault {
  ErrorCode code{};
  /// It lives as long as the exception.
  const char* text = "";
};

Fault fault_of(const std::exception_ptr& error, ErrorCode foreign) {
  try {
    std::rethrow_exception(error);
  } catch (const Error& ours) {
    return {ours.code(), ours.what()};
  } catch (const std::bad_alloc&) {
    return {ErrorCode::out_of_memory, no_memory().what()};
  } catch (const std::exception& other) {
    return {foreign, other.what()};
  } catch (...) {
    return {ErrorCode::callback, "a callback threw something that is no std::exception"};
  }
}

}  // namespace

void Channel::agree(const std::exception_ptr& error, bool name_rank, ErrorCode foreign) {
  std::array<Index, 2> outcome{error ? size() - rank() : 0, error ? 0 : 1};
  maximum(outcome);
  if (outcome[0] == 0) return;
  const int lowest = size() - static_cast<int>(outcome[0]);
  const bool some_succeeded = outcome[1] != 0;
  const Fault fault = rank() == lowest ? fault_of(error, foreign) : Fault{};
  std::array<Index, 2> header{static_cast<Index>(fault.code),
                              static_cast<Index>(std::strlen(fault.text))};
  maximum(header);

  const auto allocate_on_all = [&](const auto& work) {
    Index failed = exception_of(work) ? 1 : 0;
    maximum({&failed, 1});
    if (failed != 0) throw no_memory();
  };
  std::string text;
  allocate_on_all([&] {
    text = fault.text;
    text.resize(static_cast<std::size_t>(header[1]));
  });
  spread(text, lowest);
  Error agreed = no_memory();
  allocate_on_all([&] {
    if (name_rank && some_succeeded) text = concat("rank ", lowest, ": ", text);
    agreed = Error(static_cast<ErrorCode>(header[0]), text);
  });
  throw Error(agreed);
}

void Channel::object(const std::exception_ptr& error) {
  const Fault fault = fault_of(error, ErrorCode::callback);
  try {
    if (size() > 1) Reduction::object(circle(), fault.code, fault.text);
  } catch (const std::bad_alloc&) {
    return;
  }
  throw Error(fault.code, fault.text);
}

void Channel::leave_guard(const std::exception_ptr& error) {
  if ((broken_ || mismatched_) && error) std::rethrow_exception(error);
  // Each of these meets the next step of the ranks that are still at work, and calls them off.
  unsigned states = working;
  while ((states & working) != 0) states = compare_states(error ? failed : finished);
  if ((states & failed) != 0) agree(error, true, ErrorCode::internal);
}

void check_agreement(Channel& channel, const std::string& description) {
  std::string first = description;
  channel.broadcast(first, 0);
  channel.collectively([&] {
    if (first == description) return;
    const auto same = static_cast<std::size_t>(
        std::mismatch(first.begin(), first.end(), description.begin(), description.end()).first -
        first.begin());
    const std::size_t separator = first.substr(0, same).rfind("; ");
    const std::size_t start = separator == std::string::npos ? 0 : separator + 2;
    const auto item = [&](const std::string& text) {
      return text.substr(start, text.find("; ", same) - start);
    };
    refuse("the ranks disagree: rank 0 has '", item(first), "' and rank ", channel.rank(), " has '",
           item(description), "'");
  });
}

}  // namespace weft::detail
