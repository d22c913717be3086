#include "files/location.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

std::string ending_of(const std::string& path) {
  std::string ending = std::filesystem::path(path).extension();
  for (char& letter : ending) letter = std::tolower(static_cast<unsigned char>(letter));
  return ending;
}

template <class Endings>
bool ends_as(const std::string& path, const Endings& endings) {
  return std::ranges::find(endings, ending_of(path)) != endings.end();
}

constexpr std::array hdf5_endings{".h5", ".hdf5", ".hdf", ".he5"};
/// HDF5 files that other libraries keep more in, so that Weft only reads them.
constexpr std::array hdf5_dialects{".nc", ".nc4", ".mat", ".nxs"};

}  // namespace

Location::Location(const std::string& text, bool raw) : path(text) {
  if (text.find('\0') != std::string::npos) refuse("the name of a file has a null character");
  if (raw || ending_of(text) == ".raw") format = FileFormat::raw;
  for (std::size_t end = 0; !raw && end != std::string::npos;) {
    end = text.find(':', end + 1);
    const std::string before = text.substr(0, end);
    const bool named = end != std::string::npos;
    if (!ends_as(before, hdf5_endings) && !(named && ends_as(before, hdf5_dialects))) continue;
    format = FileFormat::hdf5;
    path = before;
    if (named) dataset = text.substr(end + 1);
    return;
  }
}

void check_output_name(const Location& location) {
  constexpr std::array others{".npz", ".zarr", ".fits", ".vtk", ".vti", ".tif",  ".tiff",
                              ".png", ".wav",  ".csv",  ".tsv", ".txt", ".json", ".pkl",
                              ".pt",  ".gz",   ".bz2",  ".xz",  ".zst", ".zip"};
  const std::string& path = location.path;
  if (location.format == FileFormat::raw) return;
  if (ends_as(path, others) || ends_as(path, hdf5_dialects)) {
    refuse("the name '", path, "' asks for a ", ending_of(path),
           " file, but Weft writes only .npy, .raw and .h5 files");
  }
  if (location.format == FileFormat::hdf5 && location.dataset.empty()) {
    refuse("name the dataset to write, as in '", path, ":/field'");
  }
}

}  // namespace weft::detail
