#include "files/values.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/fail.hpp"

namespace weft::detail {
namespace {

/// Values pass through a buffer that stays in the cache.
constexpr Index chunk_bytes = Index{256} * 1024;

/// How many of a box's values follow each other in the file.
Index run_length(const NpyHeader& header, const Box& box) {
  if (box.empty()) return 0;
  const Indices order = header.order();
  Index length = 1;
  for (int level = order.size() - 1; level >= 0; --level) {
    length *= box.extent(order[level]);
    if (box.extent(order[level]) < header.shape[order[level]]) break;
  }
  return length;
}

/// Visits a box in the order of the file, a chunk of adjacent values at a time.
class FileWalk {
 public:
  FileWalk(const NpyHeader& header, const Layout& memory, const Progress& progress)
      : header_(header),
        memory_(memory),
        progress_(progress),
        file_(Layout::dense(Box::of_shape(header.shape), header.order())),
        point_(memory.box.lower),
        total_(memory.box.empty() ? 0 : memory.box.count()),
        run_(run_length(header, memory.box)) {
    // Rows run along the fastest axis that has more than one point.
    for (const Index axis : header.order()) {
      if (total_ > 0 && memory.box.extent(axis) > 1) axes_.push_back(axis);
    }
    if (axes_.empty()) axes_.push_back(0);
  }

  bool done() const { return visited_ == total_; }
  /// Of the next chunk.
  Index file_offset() const { return header_.offset + file_.offset(point_) * header_.type.bytes; }
  Index bytes() const {
    return std::min((run_ - visited_ % run_) * header_.type.bytes, chunk_bytes);
  }
  /// Between the values of a row in memory.
  Index stride() const { return memory_.strides[axes_.back()]; }

  /// Passes the chunk, with `visit(byte in the chunk, offset in memory, count)` for each row.
  template <class Visit>
  void take_rows(const Visit& visit) {
    const Box& box = memory_.box;
    const Index inner = axes_.back();
    const Index values = bytes() / header_.type.bytes;
    for (Index taken = 0; taken < values;) {
      const Index count = std::min(values - taken, box.upper[inner] - point_[inner]);
      visit(taken * header_.type.bytes, memory_.offset(point_), count);
      taken += count;
      point_[inner] += count;
      for (int level = axes_.size() - 1;
           level > 0 && point_[axes_[level]] == box.upper[axes_[level]]; --level) {
        point_[axes_[level]] = box.lower[axes_[level]];
        ++point_[axes_[level - 1]];
      }
    }
    visited_ += values;
    if (progress_) progress_(static_cast<double>(visited_) / static_cast<double>(total_));
  }

 private:
  const NpyHeader& header_;
  const Layout& memory_;
  const Progress& progress_;
  Layout file_;
  Indices axes_;
  Indices point_;
  Index total_;
  Index run_;
  Index visited_ = 0;
};

}  // namespace

NpyHeader read_header(const File& file) {
  const Index bytes = file.regular_size();
  std::string start(std::min<Index>(bytes, NpyHeader::most_bytes), '\0');
  file.read(start.data(), std::ssize(start), 0);
  try {
    return NpyHeader::parse(start, bytes);
  } catch (const Error& error) {
    fail(ErrorCode::io, "'", file.name(), "' ", error.what());
  }
}

void read_box(const ReadBytes& read, const NpyHeader& header, const Layout& layout,
              ElementType type, void* data, const Progress& progress) {
  const auto element_bytes = static_cast<Index>(size_of(type));
  const ValueType::Converter convert = header.type.converter(type);
  std::vector<std::byte> chunk(chunk_bytes);
  for (FileWalk walk(header, layout, progress); !walk.done();) {
    read(chunk.data(), walk.bytes(), walk.file_offset());
    walk.take_rows([&](Index byte, Index offset, Index count) {
      convert(&chunk[byte], header.type.swapped, count,
              static_cast<std::byte*>(data) + offset * element_bytes, walk.stride());
    });
  }
}

void write_box(const File& file, const NpyHeader& header, const Layout& layout, const void* data,
               const Progress& progress) {
  const Index element_bytes = header.type.bytes;
  std::vector<std::byte> chunk(chunk_bytes);
  for (FileWalk walk(header, layout, progress); !walk.done();) {
    const Index bytes = walk.bytes();
    const Index file_offset = walk.file_offset();
    walk.take_rows([&](Index byte, Index offset, Index count) {
      const Index adjacent = walk.stride() == 1 ? count : 1;
      for (Index i = 0; i < count; i += adjacent) {
        std::memcpy(
            &chunk[byte + i * element_bytes],
            static_cast<const std::byte*>(data) + (offset + i * walk.stride()) * element_bytes,
            adjacent * element_bytes);
      }
    });
    file.write(chunk.data(), bytes, file_offset);
  }
}

}  // namespace weft::detail
