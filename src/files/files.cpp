#include "weft/files.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>

#include "base/arithmetic.hpp"
#include "base/hash.hpp"
#include "comm/directory/directory.hpp"
#include "files/described_array.hpp"
#include "files/hdf5_file.hpp"
#include "files/output_file.hpp"
#include "files/values.hpp"
#include "weft/memory.hpp"

namespace weft::inline WEFT_ABI {
namespace {

using namespace detail;

/// Room for what HDF5 keeps about a new dataset.
constexpr Index hdf5_overhead = Index{64} * 1024;

/// A rank's array without its ghost cells, in the indices of the file.
struct Part {
  /// Collective.
  Part(Channel& channel, const Buffer& array, const Indices& ghosts, const char* name) {
    Layout inner;
    channel.collectively([&] {
      check_described(array, name);
      inner = interior(*array.layout, ghosts);
      if (inner.size() > 0) skipped = array.layout->offset(inner.box.lower) * array.element->bytes;
    });
    const Layout all = enclosing_layout(channel, inner);
    if (all.size() == 0) refuse("the ", name, " is empty on all ranks");
    const Box whole = placement_of(all, all.batch > 1).box.value();
    shape = whole.extents();
    layout.box = Box::of_shape(Indices::filled(shape.size(), 0));
    layout.strides = Indices::filled(shape.size(), 1);
    if (inner.size() == 0) return;
    const Placement mine = placement_of(inner, all.batch > 1);
    if (mine.strides.size() != shape.size()) refuse("the ranks' boxes differ in their axes");
    layout = {mine.box.value(), mine.strides};
    for (int axis = 0; axis < shape.size(); ++axis) {
      layout.box.lower[axis] -= whole.lower[axis];
      layout.box.upper[axis] -= whole.lower[axis];
    }
  }

  static Layout interior(Layout layout, const Indices& ghosts) {
    if (layout.size() == 0 || ghosts.empty()) return layout;
    const int axes = layout.box.dimensions();
    if (ghosts.size() != 1 && ghosts.size() != axes) {
      refuse(ghosts.size(), " widths of ghost cells are given for ", axes, " axes");
    }
    for (int axis = 0; axis < axes; ++axis) {
      const Index width = ghosts[ghosts.size() == 1 ? 0 : axis];
      if (width < 0 || width > layout.box.extent(axis) / 2) {
        refuse("the box ", layout.box, " cannot have ghost cells of width ", width);
      }
      layout.box.lower[axis] += width;
      layout.box.upper[axis] -= width;
    }
    return layout;
  }

  Indices shape;
  Layout layout;
  /// The bytes before its first element.
  Index skipped = 0;
};

NpyHeader raw_header(const File& file, const FileOptions& options, const Indices& usual_shape,
                     std::optional<ElementType> usual_type) {
  const Indices& shape = options.raw_shape.empty() ? usual_shape : options.raw_shape;
  if (shape.empty() || (options.raw_type.empty() && !usual_type)) {
    refuse("'", file.name(), "' is raw, so its shape and type must be given");
  }
  if (options.raw_offset < 0 || std::ranges::min(shape) < 0) {
    refuse("the shape and the offset of a raw file cannot be negative");
  }
  NpyHeader header{.shape = shape, .offset = options.raw_offset};
  const Index bytes = file.regular_size();
  try {
    header.type =
        options.raw_type.empty() ? ValueType::of(*usual_type) : ValueType::parse(options.raw_type);
    header.check_size(bytes);
    if (header.offset == 0 && header.file_bytes() < bytes) {
      refuse("has ", bytes, " bytes, but ", shape, " values of type ", header.type.descr(),
             " take ", header.file_bytes());
    }
  } catch (const Error& error) {
    fail(ErrorCode::io, "'", file.name(), "' ", error.what());
  }
  return header;
}

/// A file that is open for reading.
struct Input {
  Input(const std::string& text, const FileOptions& options, const Indices& usual_shape = {},
        std::optional<ElementType> usual_type = {})
      : location(text, options.raw), file(location.path, O_RDONLY) {
    file.regular_size();
    header = location.format == FileFormat::hdf5 ? inspect_hdf5(location)
             : location.format == FileFormat::raw
                 ? raw_header(file, options, usual_shape, usual_type)
                 : read_header(file);
  }

  void read(const Layout& layout, ElementType type, std::byte* data, const Progress& progress) {
    if (layout.box.empty()) return;
    if (location.format != FileFormat::hdf5) {
      return read_box([&](auto... where) { file.read(where...); }, header, layout, type, data,
                      progress);
    }
    if (header.type.is(type) && layout.matches(Layout::dense(layout.box))) {
      return read_hdf5(location, layout.box, data);
    }
    const Layout own{Box::of_shape(layout.box.extents()), layout.strides};
    const NpyHeader dense{.type = header.type, .shape = layout.box.extents()};
    const std::shared_ptr<void> values = allocate(dense.file_bytes());
    read_hdf5(location, layout.box, values.get());
    const auto copy = [&](void* to, Index bytes, Index offset) {
      std::memcpy(to, static_cast<std::byte*>(values.get()) + offset, bytes);
    };
    read_box(copy, dense, own, type, data, progress);
  }

  Location location;
  File file;
  NpyHeader header;
};

template <class Work>
void on_all_ranks(MPI_Comm comm, const std::string& location, const Work& work) {
  Channel channel(comm);
  channel.guard([&] {
    // The name is the user's text, which must not be taken for several settings.
    check_agreement(channel, concat("file name: #", stable_hash(location)));
    work(channel);
  });
}

/// Collective. Gives the location, once its name and its disk have been checked.
Location writable(Channel& channel, const std::string& text, Index bytes,
                  const FileOptions& options) {
  Location location(text, options.raw);
  check_output_name(location);
  if (location.format == FileFormat::hdf5 && channel.rank() == 0) {
    require_hdf5();
    std::error_code missing;
    const auto kept = std::filesystem::file_size(location.path, missing);
    bytes = checked_sum(bytes, (missing ? 0 : static_cast<Index>(kept)) + hdf5_overhead);
  }
  check_output(channel, location.path, bytes, options);
  return location;
}

}  // namespace

FileInfo inspect_file(MPI_Comm comm, const std::string& location, const FileOptions& options) {
  FileInfo info;
  on_all_ranks(comm, location, [&](Channel&) {
    const NpyHeader header = Input(location, options).header;
    const ElementType real = header.type.is_single() ? ElementType::float32 : ElementType::float64;
    info = {header.shape, header.type.descr(), header.type.is_complex() ? complex_type(real) : real,
            static_cast<std::size_t>(header.type.bytes), header.order()};
  });
  return info;
}

void read_array(MPI_Comm comm, const std::string& location, const Buffer& destination,
                const FileOptions& options) {
  on_all_ranks(comm, location, [&](Channel& channel) {
    const Part part(channel, destination, options.ghosts, "destination");
    const ElementType type = destination.element->type;
    std::optional<Input> input;
    channel.collectively([&] {
      if (destination.read_only && has_points(destination)) refuse("the destination is read-only");
      const NpyHeader& header = input.emplace(location, options, part.shape, type).header;
      if (header.shape != part.shape) {
        refuse("'", location, "' has the shape ", header.shape, ", but the ranks' boxes span ",
               part.shape);
      }
      if (header.type.converter(type) == nullptr) {
        refuse("'", location, "' holds values of type ", header.type.descr(),
               ", which cannot be read as ", type);
      }
    });
    const std::shared_ptr<void> staged = host_copy(destination);
    auto* data = static_cast<std::byte*>(staged ? staged.get() : destination.data);
    input->read(part.layout, type, data + part.skipped, options.progress);
    if (staged) copy_bytes(destination.data, data, spanned_bytes(destination));
  });
}

void write_array(MPI_Comm comm, const std::string& location, const Buffer& source,
                 const FileOptions& options) {
  on_all_ranks(comm, location, [&](Channel& channel) {
    const Part part(channel, source, options.ghosts, "source");
    check_agreement(channel, concat("element: ", source.element->type, "; raw: ", options.raw));
    check_tiling(channel, Box::of_shape(part.shape), part.layout.box, "source");
    NpyHeader header = NpyHeader::of(part.shape, source.element->type);
    const Location target = writable(channel, location, header.file_bytes(), options);
    const auto begin = [&](const File& file, const std::string& hidden) -> Index {
      if (target.format == FileFormat::raw) return 0;
      if (target.format == FileFormat::hdf5) {
        // HDF5 cannot close a file that it has failed to write.
        file.reserve(header.file_bytes() + hdf5_overhead);
        return reserve_hdf5(target, hidden, header);
      }
      file.write(header.text().data(), header.offset, 0);
      return header.offset;
    };
    write_whole(channel, target.path, target.format == FileFormat::hdf5, options, begin,
                [&](const File& file, Index offset) {
                  header.offset = offset;
                  const std::shared_ptr<void> staged = host_copy(source);
                  const auto* data = static_cast<std::byte*>(staged ? staged.get() : source.data);
                  write_box(file, header, part.layout, data + part.skipped, options.progress);
                });
  });
}

void check_writable(MPI_Comm comm, const std::string& location, Index bytes,
                    const FileOptions& options) {
  on_all_ranks(comm, location,
               [&](Channel& channel) { writable(channel, location, bytes, options); });
}

}  // namespace weft::inline WEFT_ABI
