#include "plan/tuning/wisdom_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>
#include <tuple>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

namespace fs = std::filesystem;
using Document = nlohmann::json;

constexpr const char* wisdom_format = "weft-tuning";
constexpr int wisdom_version = 1;
constexpr std::streamoff largest_wisdom = 64 << 20;

[[noreturn]] void fail_with_errno(const char* action) {
  fail(ErrorCode::io, "cannot ", action, ": ", std::generic_category().message(errno));
}

/// The JSON library allocates to destroy what is not empty, where a failure would end the process.
void dismantle(Document& value) {
  if (!value.is_structured()) return;
  for (Document& part : value) dismantle(part);
  value.clear();
}

/// Empty if the file is missing.
std::string read_text(const fs::path& path) {
  if (!fs::exists(path)) return "";
  if (!fs::is_regular_file(path)) fail(ErrorCode::io, "it is not a regular file");
  std::ifstream stream(path, std::ios::binary | std::ios::ate);
  if (!stream) fail_with_errno("read it");
  if (stream.tellg() > largest_wisdom) fail(ErrorCode::io, "it is larger than 64 MiB");
  std::string text(static_cast<std::size_t>(stream.tellg()), '\0');
  if (!stream.seekg(0).read(text.data(), std::ssize(text))) fail_with_errno("read it");
  return text;
}

/// It keeps no value, so that it costs no memory whatever the text.
void check_syntax(const std::string& text) try {
  std::ignore = Document::parse(text, [](int depth, auto, auto&) {
    if (depth > 16) fail(ErrorCode::io, "it is nested too deeply to be a file of Weft's tuning");
    return false;
  });
} catch (const Document::parse_error& error) {
  fail(ErrorCode::io, "it is not valid JSON near byte ", error.byte);
} catch (const Document::out_of_range&) {
  fail(ErrorCode::io, "it holds a number that is out of range");
}

class Contents {
 public:
  Contents() = default;
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents() { dismantle(document_); }

  /// Returns the table of plans. A missing or empty file has no entries yet.
  Document& load(const fs::path& path) {
    std::string text = read_text(path);
    if (text.empty()) {
      text = concat(R"({"format":")", wisdom_format, R"(","version":)", wisdom_version,
                    R"(,"plans":{}})");
    }
    check_syntax(text);
    std::istringstream(text) >> document_;
    if (!document_.is_object() || document_["format"].dump() != concat("\"", wisdom_format, "\"")) {
      fail(ErrorCode::io, "it is not a file of Weft's tuning");
    }
    if (!document_["version"].is_number()) fail(ErrorCode::io, "its version is not a number");
    if (document_["version"] != wisdom_version) {
      fail(ErrorCode::io, "it has version ", document_["version"].dump(), ", and this build reads ",
           wisdom_version);
    }
    if (!document_["plans"].is_object()) fail(ErrorCode::io, "it has no table of plans");
    return document_["plans"];
  }

  std::string text() const { return document_.dump(2) + "\n"; }

 private:
  Document document_;
};

/// Each field of an entry is refused by its name.
const Document& field_of(const Document& entry, const char* name) {
  if (!entry.contains(name)) fail(ErrorCode::io, "it has no '", name, "'");
  return entry[name];
}

int bounded(const Document& value, const char* name, int least, int most) {
  if (!value.is_number_integer() || value < least || value > most) {
    fail(ErrorCode::io, value.dump(), " is not a number from ", least, " to ", most, ", as '", name,
         "' needs");
  }
  return value.get<int>();
}

template <class Choice>
Choice choice_of(const Document& entry, const char* name) {
  const Document& value = field_of(entry, name);
  if (!value.is_string()) fail(ErrorCode::io, "its '", name, "' is not a name");
  return parse<Choice>(value.get_ref<const std::string&>());
}

SavedChoices choices_of(const Document& entry) {
  const auto number = [&](const char* name, int least, int most) {
    return bounded(field_of(entry, name), name, least, most);
  };
  Indices grid;
  for (const Document& parts : field_of(entry, "grid")) {
    grid.push_back(bounded(parts, "grid", 1, INT_MAX));
  }
  return {
      choice_of<Effort>(entry, "effort"),       grid,
      choice_of<Engine>(entry, "engine"),       number("kernel_variant", 0, 255),
      choice_of<Transport>(entry, "transport"), choice_of<Transport>(entry, "network_transport"),
      number("pipeline_depth", 1, 256)};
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
  struct stat old {};
  if (stat(path.c_str(), &old) == 0) fchmod(fileno(file.get()), old.st_mode & ALLPERMS);
  if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(draft.c_str());
    errno = cause;
    fail_with_errno("replace it");
  }
}

}  // namespace

std::optional<SavedChoices> read_saved_choices(const std::string& path, const std::string& key) {
  Contents contents;
  const Document& plans = contents.load(path);
  if (!plans.contains(key)) return std::nullopt;
  try {
    return choices_of(plans[key]);
  } catch (const Error& error) {
    fail(ErrorCode::io, "the entry of this plan is damaged: ", error.what());
  }
}

void save_choices(const std::string& path, const std::string& key, const SavedChoices& choices) {
  const fs::path real = fs::weakly_canonical(path);
  const File lock = lock_document(real);
  Contents contents;
  Document& entry = contents.load(real)[key];
  dismantle(entry);
  entry = Document::object();
  entry["effort"] = name_of(choices.effort);
  Document& grid = entry["grid"] = Document::array();
  for (const Index parts : choices.grid) grid.push_back(parts);
  entry["engine"] = name_of(choices.engine);
  entry["kernel_variant"] = choices.kernel_variant;
  entry["transport"] = name_of(choices.transport);
  entry["network_transport"] = name_of(choices.network);
  entry["pipeline_depth"] = choices.pipeline_depth;
  replace_file(real, contents.text());
}

}  // namespace weft::detail
