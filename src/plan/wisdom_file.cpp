#include "plan/wisdom_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <system_error>

#include "geometry/fail.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;
using Document = nlohmann::json;

constexpr const char* wisdom_format = "weft-tuning";
constexpr int wisdom_version = 1;
constexpr std::uintmax_t largest_wisdom = 64 << 20;

[[noreturn]] void fail_with_errno(const char* action) {
  fail(ErrorCode::io, "cannot ", action, ": ", std::generic_category().message(errno));
}

/// A missing or empty file has no entries yet.
Document load_document(const fs::path& path) {
  Document blank = {
      {"format", wisdom_format}, {"version", wisdom_version}, {"plans", Document::object()}};
  if (!fs::exists(path)) return blank;
  if (!fs::is_regular_file(path)) fail(ErrorCode::io, "it is not a regular file");
  if (fs::file_size(path) == 0) return blank;
  if (fs::file_size(path) > largest_wisdom) fail(ErrorCode::io, "it is larger than 64 MiB");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_with_errno("read it");
  Document document;
  try {
    document = Document::parse(stream, [](int depth, auto, auto&) {
      if (depth > 16) fail(ErrorCode::io, "it is nested too deeply to be a file of Weft's tuning");
      return true;
    });
  } catch (const Document::parse_error& error) {
    fail(ErrorCode::io, "it is not valid JSON near byte ", error.byte);
  }
  if (!document.is_object() || document["format"] != wisdom_format) {
    fail(ErrorCode::io, "it is not a file of Weft's tuning");
  }
  if (document["version"] != wisdom_version) {
    fail(ErrorCode::io, "it has version ", document["version"].dump(), ", and this build reads ",
         wisdom_version);
  }
  if (!document["plans"].is_object()) fail(ErrorCode::io, "it has no table of plans");
  return document;
}

int bounded(const Document& value, int least, int most) {
  if (!value.is_number_integer() || value < least || value > most) {
    fail(ErrorCode::io, value.dump(), " is not a number from ", least, " to ", most);
  }
  return value.get<int>();
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// The lock has a file of its own, because the document's file is replaced.
File lock_document(const fs::path& path) {
  File lock(std::fopen((path.string() + ".lock").c_str(), "ae"), std::fclose);
  if (!lock) fail_with_errno("create its lock file");
  // Where the file system has no locks the rename is still atomic, but may drop a rival's entry.
  while (flock(fileno(lock.get()), LOCK_EX) != 0 && errno == EINTR) {
  }
  return lock;
}

void replace_file(const fs::path& path, const std::string& text) {
  const std::string draft = concat(path.string(), ".", gethostid(), ".", getpid(), ".tmp");
  const File file(std::fopen(draft.c_str(), "we"), std::fclose);
  if (!file) fail_with_errno("write next to it");
  std::error_code ignored;
  if (fs::exists(path, ignored)) fs::permissions(draft, fs::status(path).permissions(), ignored);
  if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    fs::remove(draft, ignored);
    errno = cause;
    fail_with_errno("replace it");
  }
}

}  // namespace

std::optional<SavedChoices> read_saved_choices(const std::string& path, const std::string& key) {
  const Document plans = load_document(path)["plans"];
  if (!plans.contains(key)) return std::nullopt;
  try {
    const Document& entry = plans[key];
    const auto word = [&](const char* name) { return entry.at(name).get<std::string>(); };
    return SavedChoices{parse<Effort>(word("effort")),
                        entry.at("grid").get<std::vector<Index>>(),
                        parse<Engine>(word("engine")),
                        bounded(entry.at("kernel_variant"), 0, 255),
                        parse<Transport>(word("transport")),
                        parse<Transport>(word("network_transport")),
                        bounded(entry.at("pipeline_depth"), 1, 256)};
  } catch (const std::exception& error) {
    fail(ErrorCode::io, "the entry of this plan is damaged: ", error.what());
  }
}

void save_choices(const std::string& path, const std::string& key, const SavedChoices& choices) {
  const fs::path real = fs::weakly_canonical(path);
  const File lock = lock_document(real);
  Document document = load_document(real);
  document["plans"][key] = {{"effort", name_of(choices.effort)},
                            {"grid", std::vector<Index>(choices.grid.begin(), choices.grid.end())},
                            {"engine", name_of(choices.engine)},
                            {"kernel_variant", choices.kernel_variant},
                            {"transport", name_of(choices.transport)},
                            {"network_transport", name_of(choices.network)},
                            {"pipeline_depth", choices.pipeline_depth}};
  replace_file(real, document.dump(2) + "\n");
}

}  // namespace weft::detail
