#include <cstring>

#include "api/precision.hpp"

namespace {

Wisdom& wisdom() { return planner_of(precision).wisdom; }

/// 1, or 0 with the reason on standard error.
template <class Source>
int import_from(const Source& source) try {
  wisdom().read(precision, source);
  return 1;
} catch (...) {
  report_failure("wisdom declined");
  return 0;
}

}  // namespace

void FFTW(forget_wisdom)() { wisdom().forget(); }

void FFTW(export_wisdom)(FFTW(write_char_func) write_char, void* data) {
  for (const char character : wisdom().text(precision)) write_char(character, data);
}

void FFTW(export_wisdom_to_file)(FILE* output_file) {
  std::fputs(wisdom().text(precision).c_str(), output_file);
}

int FFTW(export_wisdom_to_filename)(const char* filename) {
  FILE* file = std::fopen(filename, "w");
  if (file == nullptr) return 0;
  const bool written = std::fputs(wisdom().text(precision).c_str(), file) >= 0;
  return std::fclose(file) == 0 && written ? 1 : 0;
}

char* FFTW(export_wisdom_to_string)() { return strdup(wisdom().text(precision).c_str()); }

int FFTW(import_wisdom)(FFTW(read_char_func) read_char, void* data) {
  return import_from([&] { return read_char(data); });
}

int FFTW(import_wisdom_from_file)(FILE* input_file) {
  return input_file != nullptr ? import_from([&] { return std::getc(input_file); }) : 0;
}

int FFTW(import_wisdom_from_filename)(const char* filename) {
  FILE* file = std::fopen(filename, "r");
  const int success = FFTW(import_wisdom_from_file)(file);
  if (file != nullptr) std::fclose(file);
  return success;
}

int FFTW(import_wisdom_from_string)(const char* input_string) {
  return input_string != nullptr ? import_from(std::string_view(input_string)) : 0;
}

// The system's files are FFTW's own.
int FFTW(import_system_wisdom)() { return 0; }
