#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "weft/choices.hpp"

namespace weft::fftw {

/// What planning a problem has found. Only tuning on several ranks chooses anything.
struct Lesson {
  int rigour = 0;
  Transport transport = Transport::automatic;
  int pipeline_depth = 0;
};

/// The problems that have been planned, by their descriptions. Any threads may use it at once.
class Wisdom {
 public:
  std::optional<Lesson> find(const std::string& problem) const;
  /// Of two lessons for one problem, the more rigorous stays.
  void add(const std::string& problem, const Lesson& lesson);
  void forget();

  std::string text(ElementType precision) const;
  /// Adds all of one `text`, or throws and adds nothing. `next` gives a character or EOF, and is
  /// not called again after the text's last.
  void read(ElementType precision, const std::function<int()>& next);
  void read(ElementType precision, std::string_view text);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Lesson> lessons_;
};

}  // namespace weft::fftw
