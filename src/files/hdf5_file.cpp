#include "files/hdf5_file.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <limits>

#include "base/fail.hpp"
#include "files/hdf5/plugin.hpp"

namespace weft::detail {
namespace {

const Hdf5Plugin& load_plugin() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&load_plugin), &own);
  const auto path = std::filesystem::path(own.dli_fname).replace_filename("libweft_hdf5.so");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "weft_hdf5_plugin") : nullptr;
  if (entry == nullptr) {
    fail(ErrorCode::unavailable,
         "HDF5 files need Weft to be built where HDF5 is installed: ", dlerror());
  }
  return *reinterpret_cast<const Hdf5Plugin* (*)()>(entry)();
}

const Hdf5Plugin& plugin() {
  static const Hdf5Plugin& loaded = load_plugin();
  return loaded;
}

template <class Work>
auto naming_the_file(const Location& location, const Work& work) {
  const Hdf5Plugin& functions = plugin();
  try {
    return work(functions);
  } catch (const std::runtime_error& error) {
    fail(ErrorCode::io, "'", location.path, "' ", error.what());
  }
}

}  // namespace

void require_hdf5() { plugin(); }

NpyHeader inspect_hdf5(const Location& location) {
  return naming_the_file(location, [&](const Hdf5Plugin& hdf5) {
    const Hdf5Dataset dataset = hdf5.inspect(location.path, location.dataset);
    NpyHeader header{.type = ValueType::parse(dataset.dtype), .shape = dataset.shape};
    header.check_size(std::numeric_limits<Index>::max());
    return header;
  });
}

void read_hdf5(const Location& location, const Box& box, void* data) {
  naming_the_file(location, [&](const Hdf5Plugin& hdf5) {
    hdf5.read(location.path, location.dataset, box, data);
  });
}

Index reserve_hdf5(const Location& location, const std::string& copy, const NpyHeader& header) {
  return naming_the_file(location, [&](const Hdf5Plugin& hdf5) {
    return hdf5.reserve(copy, location.dataset, header.shape, header.type.family,
                        header.type.bytes);
  });
}

}  // namespace weft::detail
