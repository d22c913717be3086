#include "device/library.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <string_view>
#include <vector>

#include "base/environment.hpp"

namespace weft::detail {
namespace {

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

/// The prefixes of Python environments: the active one, and that of the running interpreter.
std::vector<std::string> python_prefixes() {
  std::vector<std::string> prefixes;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment_text(variable)) prefixes.push_back(*prefix);
  }
  std::string program(PATH_MAX, '\0');
  const auto length = readlink("/proc/self/exe", program.data(), program.size());
  if (length > 0) {
    program.resize(static_cast<std::size_t>(length));
    prefixes.push_back(parent_of(parent_of(program)));
  }
  prefixes.emplace_back("/usr/local");
  return prefixes;
}

/// Shell patterns of the folders that the loader does not search by itself.
std::vector<std::string> folder_patterns() {
  std::vector<std::string> patterns;
  for (const char* variable :
       {"CUDA_HOME", "CUDA_PATH", "NCCL_HOME", "NVSHMEM_HOME", "MKLROOT", "FFTW_ROOT"}) {
    if (const auto root = environment_text(variable)) patterns.push_back(*root + "/lib{64,}");
  }
  // Inside a wheel, this file lies one or two folders below the other packages.
  if (Dl_info self{}; dladdr(reinterpret_cast<void*>(&folder_patterns), &self) != 0) {
    patterns.push_back(parent_of(self.dli_fname) + "/{..,../..}/nvidia/*/lib");
  }
  patterns.emplace_back("{/usr/local/cuda,/opt/cuda,/usr/local/nvidia}/lib64");
  patterns.emplace_back("/usr/lib/*-linux-gnu/nvshmem/*");
  patterns.emplace_back("/opt/intel/oneapi/mkl/latest/lib");
  for (const std::string& prefix : python_prefixes()) {
    patterns.push_back(prefix + "/lib");
    patterns.push_back(prefix + "/lib/python3*/{site,dist}-packages/nvidia/*/lib");
  }
  return patterns;
}

std::vector<std::string> files_named(const char* name) {
  std::vector<std::string> files;
  for (const std::string& pattern : folder_patterns()) {
    glob_t found{};
    if (glob(concat(pattern, "/", name).c_str(), GLOB_BRACE, nullptr, &found) == 0) {
      files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    globfree(&found);
  }
  return files;
}

}  // namespace

Library::Library(std::initializer_list<const char*> names, const char* path_variable) {
  if (const auto file = path_variable ? environment_text(path_variable) : std::nullopt) {
    if (!try_open(*file)) problem_ = concat(path_variable, ": cannot load ", *file, " ", problem_);
    return;
  }
  for (const char* name : names) {
    if (try_open(name, RTLD_NOLOAD)) return;
  }
  std::string tried;
  for (const char* name : names) {
    if (try_open(name)) return;
    for (const std::string& file : files_named(name)) {
      if (try_open(file)) return;
    }
    tried += concat(tried.empty() ? "" : " or ", name);
  }
  problem_ = problem_.empty() ? concat(tried, " is not installed")
                              : concat("cannot load ", tried, " ", problem_);
}

bool Library::try_open(const std::string& file, int flags) {
  handle_ = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | flags);
  if (handle_ != nullptr) {
    link_map* map = nullptr;
    path_ = dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : file;
    problem_.clear();
    return true;
  }
  // That a bare name is not on the loader's path says less than why a file would not load.
  const char* reason = dlerror();
  if (reason != nullptr && problem_.empty()) {
    const bool absent = std::string_view(reason).starts_with(file + ": cannot open");
    if (!absent || file.find('/') != std::string::npos) problem_ = concat("(", reason, ")");
  }
  return false;
}

void* Library::find(const char* symbol) const {
  return handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
}

void* Library::require(const char* symbol) const {
  if (handle_ == nullptr) fail(ErrorCode::unavailable, problem_);
  void* address = find(symbol);
  if (address == nullptr) fail(ErrorCode::unavailable, path_, " is too old: it lacks ", symbol);
  return address;
}

}  // namespace weft::detail
