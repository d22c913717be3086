#include "gpu/stage/sequence.hpp"

#include "base/arithmetic.hpp"

namespace weft::detail {

Index Sequence::reserve(Index bytes) {
  const Index offset = reserved_;
  reserved_ = checked_sum(reserved_, round_up(bytes, 256));
  return offset;
}

End Sequence::reserve(const Box& box, Element element, const std::vector<int>& axes) {
  Piece piece{box, box.extents(), Space::workspace, scratch_rank};
  Index count = 1;
  for (const int axis : axes) {
    piece.strides[axis] = count;
    count *= box.extent(axis);
  }
  piece.offset = reserve(checked_product(count, static_cast<Index>(element.bytes)));
  return {box, element, {piece}};
}

void Sequence::run(const Addresses& addresses) {
  for (const auto& part : parts_) part->run(addresses);
}

void Sequence::list_preparations(Preparations& preparations) const {
  for (const auto& part : parts_) part->list_preparations(preparations);
}

std::size_t Sequence::table_bytes() const {
  std::size_t bytes = 0;
  for (const auto& part : parts_) bytes += part->table_bytes();
  return bytes;
}

int Sequence::sweeps() const {
  int count = 0;
  for (const auto& part : parts_) count += part->sweeps();
  return count;
}

std::string Sequence::describe() const {
  std::string text;
  for (const auto& part : parts_) text += concat(text.empty() ? "" : ", then ", part->describe());
  return reason_.empty() ? text : concat(text, "; ", reason_);
}

}  // namespace weft::detail
