#include "files/hdf5/plugin.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace weft::detail {
namespace {

[[noreturn]] void fail(const std::string& message) { throw std::runtime_error(message); }

/// With the innermost of HDF5's messages, which names the cause.
hid_t checked(hid_t result, const std::string& failure) {
  if (result >= 0) return result;
  std::string cause;
  const auto keep = [](unsigned, const H5E_error2_t* error, void* text) -> herr_t {
    // A search for plugins fails below the message that names the missing filter.
    if (error->maj_num != H5E_PLUGIN) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  fail(failure + ": " + cause);
}

class Handle {
 public:
  explicit Handle(hid_t id, const std::string& failure = "is damaged")
      : id_(checked(id, failure)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// One thread at a time uses the library, which meanwhile prints no errors.
class Session {
 public:
  Session() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~Session() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

 private:
  inline static std::mutex mutex;
  std::lock_guard<std::mutex> lock_{mutex};
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

hid_t open_file(const std::string& path, unsigned mode) {
  return checked(H5Fopen(path.c_str(), mode, H5P_DEFAULT), "cannot be opened as an HDF5 file");
}

/// `H5I_BADID` if there is nothing of that name.
H5I_type_t kind_of(hid_t file, const char* name) {
  const hid_t object = H5Oopen(file, name, H5P_DEFAULT);
  return object < 0 ? H5I_BADID : H5Iget_type(Handle(object));
}

std::string dataset_names(hid_t file) {
  constexpr std::size_t longest = 1000;
  std::string names;
  const auto add = [](hid_t root, const char* name, const H5L_info_t* link, void* text) -> herr_t {
    auto& list = *static_cast<std::string*>(text);
    if (link->type == H5L_TYPE_EXTERNAL || kind_of(root, name) != H5I_DATASET) return 0;
    const bool full = list.size() > longest;
    list += (list.empty() ? "" : ", ") + (full ? std::string("...") : "/" + std::string(name));
    return full ? 1 : 0;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add, &names);
  return names.empty() ? "none" : names;
}

hid_t open_dataset(hid_t file, const std::string& name) {
  if (name.empty()) fail("needs a dataset after a colon; it has " + dataset_names(file));
  if (kind_of(file, name.c_str()) != H5I_DATASET) {
    fail("has no dataset '" + name + "'; it has " + dataset_names(file));
  }
  return H5Dopen2(file, name.c_str(), H5P_DEFAULT);
}

std::string member_name(hid_t type, unsigned number) {
  const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, number),
                                                      H5free_memory);
  return name ? name.get() : "";
}

/// In this machine's byte order. A complex number is a pair with these names.
hid_t number_type(char family, std::size_t bytes, const std::array<std::string, 2>& parts) {
  if (family == 'c') {
    const Handle part(number_type('f', bytes / 2, parts));
    const hid_t pair = H5Tcreate(H5T_COMPOUND, bytes);
    H5Tinsert(pair, parts[0].c_str(), 0, part);
    H5Tinsert(pair, parts[1].c_str(), bytes / 2, part);
    return pair;
  }
  if (family == 'f') {
    const hid_t type = H5Tcopy(bytes == 8 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT);
    if (bytes == 2) {
      H5Tset_fields(type, 15, 10, 5, 0, 10);
      H5Tset_size(type, 2);
      H5Tset_ebias(type, 15);
    }
    return type;
  }
  const hid_t type = H5Tcopy(bytes == 1   ? H5T_NATIVE_INT8
                             : bytes == 2 ? H5T_NATIVE_INT16
                             : bytes == 4 ? H5T_NATIVE_INT32
                                          : H5T_NATIVE_INT64);
  if (family == 'u') H5Tset_sign(type, H5T_SGN_NONE);
  return type;
}

/// How the values of a dataset are read.
struct Values {
  explicit Values(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    const H5T_class_t kind = H5Tget_class(type);
    const int members = kind == H5T_ENUM || kind == H5T_COMPOUND ? H5Tget_nmembers(type) : 0;
    bytes = H5Tget_size(type);
    if (members == 2) parts = {member_name(type, 0), member_name(type, 1)};
    const auto starts = [&](int part, char letter) { return (parts[part][0] | 0x20) == letter; };
    if (kind == H5T_COMPOUND && starts(0, 'i')) std::swap(parts[0], parts[1]);
    if (kind == H5T_INTEGER) family = H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
    if (kind == H5T_FLOAT) family = 'f';
    // Another float of two bytes, such as bfloat16, would not fit in a half.
    if (kind == H5T_FLOAT && bytes == 2 && H5Tget_ebias(type) != 15) bytes = 4;
    if (kind == H5T_ENUM && bytes == 1 && parts == std::array<std::string, 2>{"FALSE", "TRUE"}) {
      family = 'b';
    }
    if (kind == H5T_COMPOUND && starts(0, 'r') && starts(1, 'i') &&
        H5Tget_member_class(type, 0) == H5T_FLOAT && H5Tget_member_class(type, 1) == H5T_FLOAT) {
      family = 'c';
      bytes = 2 * std::max({H5Tget_size(Handle(H5Tget_member_type(type, 0))),
                            H5Tget_size(Handle(H5Tget_member_type(type, 1))), sizeof(float)});
    }
    if (family == 0)
      fail(kind == H5T_STRING ? "holds strings"
                              : "holds records or other values that are no numbers");
  }

  char family = 0;
  std::size_t bytes = 0;
  std::array<std::string, 2> parts;
};

Hdf5Dataset inspect(const std::string& path, const std::string& name) {
  const Session session;
  const Handle file(open_file(path, H5F_ACC_RDONLY));
  const Handle dataset(open_dataset(file, name));
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space), "is damaged"));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  if (extents.size() > max_dimensions + 1) fail("has more than 8 axes");
  const Values values(dataset);
  return {Indices(extents.begin(), extents.end()), values.family + std::to_string(values.bytes)};
}

void read(const std::string& path, const std::string& name, const Box& box, void* data) {
  const Session session;
  const Handle file(open_file(path, H5F_ACC_RDONLY));
  const Handle dataset(open_dataset(file, name));
  const Values values(dataset);
  const Handle type(number_type(values.family, values.bytes, values.parts));
  const Indices extents = box.extents();
  const std::vector<hsize_t> start(box.lower.begin(), box.lower.end());
  const std::vector<hsize_t> count(extents.begin(), extents.end());
  const Handle in_file(H5Dget_space(dataset));
  checked(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
      "has changed");
  const Handle in_memory(H5Screate_simple(box.dimensions(), count.data(), nullptr));
  checked(H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, data), "cannot be read");
}

Index reserve(const std::string& path, const std::string& name, const Indices& shape, char family,
              int bytes) {
  const Session session;
  const std::string failure = "cannot take the dataset '" + name + "'";
  const Handle file(std::filesystem::is_empty(path)
                        ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT)
                        : open_file(path, H5F_ACC_RDWR),
                    failure);
  // A link must not lead the dataset, or the removal of an old one, into another file.
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_elink_cb(
      access, [](auto...) -> herr_t { return -1; }, nullptr);
  if (const hid_t old = H5Oopen(file, name.c_str(), access); old >= 0) {
    if (H5Iget_type(Handle(old)) != H5I_DATASET) fail("has a group '" + name + "'");
    checked(H5Ldelete(file, name.c_str(), access), failure);
  }
  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(shape.size(), extents.data(), nullptr));
  const Handle type(number_type(family, bytes, {"r", "i"}));
  const Handle dataset(H5Dcreate2(file, name.c_str(), type, space, links, creation, access),
                       failure);
  checked(H5Fflush(file, H5F_SCOPE_LOCAL), failure);
  return checked(static_cast<hid_t>(H5Dget_offset(dataset)), failure);
}

}  // namespace
}  // namespace weft::detail

extern "C" WEFT_API const weft::detail::Hdf5Plugin* weft_hdf5_plugin() {
  using namespace weft::detail;
  static constexpr Hdf5Plugin plugin{inspect, weft::detail::read, reserve};
  return &plugin;
}
