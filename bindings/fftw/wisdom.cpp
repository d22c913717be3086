#include "wisdom.hpp"

#include <cstdio>
#include <sstream>
#include <vector>

#include "plan.hpp"

// The text is a heading in an opening bracket, a line for each problem, and a closing bracket.

namespace weft::fftw {
namespace {

constexpr const char* format = "weft-wisdom-1";
constexpr std::size_t longest_line = 1 << 16;

/// The next line that is not blank, without the space around it. A closing bracket is a line.
std::string read_line(const std::function<int()>& next) {
  std::string line;
  while (line != ")") {
    const int character = next();
    if (character == EOF || character == 0) refuse("the text ends early");
    if (character == '\n' && !line.empty()) break;
    if (!line.empty() || character > ' ') line += static_cast<char>(character);
    if (line.size() > longest_line) refuse("a line is too long for wisdom");
  }
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

void check_heading(std::string heading, ElementType precision) {
  // What an editor may put in front of UTF-8.
  if (heading.starts_with("\xEF\xBB\xBF")) heading.erase(0, 3);
  if (heading.starts_with("(fftw-")) refuse("FFTW wrote it, and its plans mean nothing to Weft");
  const std::string start = std::string("(") + format + " ";
  if (!heading.starts_with(start)) refuse(std::string("it is not in the format ") + format);
  if (heading != start + name_of(precision)) {
    refuse(std::string("it is not for the precision ") + name_of(precision));
  }
}

std::pair<std::string, Lesson> parse_entry(const std::string& line) {
  std::istringstream fields(line);
  Lesson lesson;
  std::string transport;
  std::string problem;
  fields >> lesson.rigour >> transport >> lesson.pipeline_depth >> std::ws;
  if (!std::getline(fields, problem) || lesson.rigour < 0 || lesson.rigour > 3 ||
      lesson.pipeline_depth < 0 || lesson.pipeline_depth > 256) {
    refuse("an entry is damaged");
  }
  lesson.transport = parse<Transport>(transport);
  return {problem, lesson};
}

}  // namespace

std::optional<Lesson> Wisdom::find(const std::string& problem) const {
  const std::lock_guard lock(mutex_);
  const auto found = lessons_.find(problem);
  return found != lessons_.end() ? std::optional(found->second) : std::nullopt;
}

void Wisdom::add(const std::string& problem, const Lesson& lesson) {
  const std::lock_guard lock(mutex_);
  Lesson& known = lessons_[problem];
  if (lesson.rigour >= known.rigour) known = lesson;
}

void Wisdom::forget() {
  const std::lock_guard lock(mutex_);
  lessons_.clear();
}

std::string Wisdom::text(ElementType precision) const {
  const std::lock_guard lock(mutex_);
  std::string text = std::string("(") + format + " " + name_of(precision) + "\n";
  for (const auto& [problem, lesson] : lessons_) {
    text += "  " + std::to_string(lesson.rigour) + " " + name_of(lesson.transport) + " " +
            std::to_string(lesson.pipeline_depth) + " " + problem + "\n";
  }
  return text + ")\n";
}

void Wisdom::read(ElementType precision, const std::function<int()>& next) {
  check_heading(read_line(next), precision);
  std::vector<std::pair<std::string, Lesson>> entries;
  for (std::string line = read_line(next); line != ")"; line = read_line(next)) {
    entries.push_back(parse_entry(line));
  }
  for (const auto& [problem, lesson] : entries) add(problem, lesson);
}

void Wisdom::read(ElementType precision, std::string_view text) {
  std::size_t done = 0;
  read(precision,
       [&] { return done < text.size() ? static_cast<unsigned char>(text[done++]) : EOF; });
}

}  // namespace weft::fftw
