#include <array>

#include "comm/calls.hpp"
#include "transport/mpi_messenger.hpp"

namespace weft::detail {
namespace {

/// `count` copies of `type`, `stride` bytes apart. Every new type is kept in `handles`.
MPI_Datatype repeat_type(Handles& handles, MPI_Datatype type, Index count, Index stride) {
  constexpr Index most = Index{1} << 30;
  // Its place comes first, since making that may fail.
  const auto add = [&] { return &handles.types.emplace_back(MPI_DATATYPE_NULL); };
  if (count > most) {
    MPI_Datatype block = repeat_type(handles, type, most, stride);
    const std::array parts{repeat_type(handles, block, count / most, most * stride),
                           repeat_type(handles, type, count % most, stride)};
    const std::array lengths{1, 1};
    const std::array<MPI_Aint, 2> offsets{0, count / most * most * stride};
    WEFT_MPI(MPI_Type_create_struct, 2, lengths.data(), offsets.data(), parts.data(), add());
  } else if (type == MPI_BYTE && stride == 1) {
    WEFT_MPI(MPI_Type_contiguous, static_cast<int>(count), type, add());
  } else {
    WEFT_MPI(MPI_Type_create_hvector, static_cast<int>(count), 1, stride, type, add());
  }
  return handles.types.back();
}

/// The axes of `piece` from `first_axis` on, in row-major order, with those that continue one
/// another merged.
MPI_Datatype type_of_piece(Handles& handles, const Piece& piece, int first_axis, Index bytes) {
  MPI_Datatype type = MPI_BYTE;
  Index count = bytes;
  Index stride = 1;
  for (int axis = piece.box.dimensions() - 1; axis >= first_axis; --axis) {
    if (piece.box.extent(axis) == 1) continue;
    if (piece.strides[axis] * bytes != count * stride) {
      type = repeat_type(handles, type, count, stride);
      count = 1;
      stride = piece.strides[axis] * bytes;
    }
    count *= piece.box.extent(axis);
  }
  return repeat_type(handles, type, count, stride);
}

/// One message as a struct of parts: its pieces, or their entries where those are separate arrays.
class TypedMessage {
 public:
  TypedMessage(Handles& handles, const Message& message, std::size_t element_bytes)
      : peer_(message.peer), element_bytes_(element_bytes), slot_(handles.types.size()) {
    handles.types.push_back(MPI_DATATYPE_NULL);
    for (const Piece& piece : message.pieces) {
      const bool separate = piece.first_array >= 0;
      MPI_Datatype type =
          type_of_piece(handles, piece, separate ? 1 : 0, static_cast<Index>(element_bytes));
      for (Index entry = 0; entry < (separate ? piece.box.extent(0) : 1); ++entry) {
        parts_.push_back({piece, piece.box.lower[0] + entry});
        types_.push_back(type);
      }
    }
    lengths_.assign(parts_.size(), 1);
    offsets_.assign(parts_.size(), 0);
  }

  int peer() const { return peer_; }

  /// The address of the first part, and the type from there. The type is rebuilt only when the
  /// parts have moved against each other.
  std::pair<std::byte*, MPI_Datatype> bind(Handles& handles, const Addresses& addresses) {
    MPI_Datatype& whole = handles.types[slot_];
    bool stale = whole == MPI_DATATYPE_NULL;
    std::byte* base = locate(addresses, 0);
    for (std::size_t i = 1; i < parts_.size(); ++i) {
      const MPI_Aint offset =
          reinterpret_cast<MPI_Aint>(locate(addresses, i)) - reinterpret_cast<MPI_Aint>(base);
      stale = stale || offset != offsets_[i];
      offsets_[i] = offset;
    }
    if (stale) {
      if (whole != MPI_DATATYPE_NULL) WEFT_MPI(MPI_Type_free, &whole);
      WEFT_MPI(MPI_Type_create_struct, static_cast<int>(parts_.size()), lengths_.data(),
               offsets_.data(), types_.data(), &whole);
      WEFT_MPI(MPI_Type_commit, &whole);
    }
    return {base, whole};
  }

 private:
  struct Part {
    Piece piece;
    Index batch;
  };

  std::byte* locate(const Addresses& addresses, std::size_t part) const {
    return addresses.locate(parts_[part].piece, parts_[part].batch, element_bytes_);
  }

  int peer_;
  std::size_t element_bytes_;
  std::size_t slot_;
  std::vector<Part> parts_;
  std::vector<MPI_Datatype> types_;
  std::vector<int> lengths_;
  std::vector<MPI_Aint> offsets_;
};

class DatatypeMessenger final : public MpiMessenger {
 public:
  DatatypeMessenger(const std::shared_ptr<Channel>& channel, const std::shared_ptr<Arena>& arena,
                    const Exchange& exchange)
      : MpiMessenger(channel, arena, exchange, "derived datatypes") {
    for (const Message& message : exchange.receives) {
      receives_.emplace_back(handles(), message, exchange.element.bytes);
    }
    for (const Message& message : rotated(exchange.sends, channel->rank())) {
      sends_.emplace_back(handles(), message, exchange.element.bytes);
    }
    handles().requests.assign(receives_.size() + sends_.size(), MPI_REQUEST_NULL);
  }

 private:
  void post(const Addresses& addresses) override {
    MPI_Request* request = handles().requests.data();
    const int tag = channel().data_tag();
    for (TypedMessage& message : receives_) {
      const auto [base, type] = message.bind(handles(), addresses);
      WEFT_MPI(MPI_Irecv, base, 1, type, message.peer(), tag, channel().comm(), request++);
    }
    for (TypedMessage& message : sends_) {
      const auto [base, type] = message.bind(handles(), addresses);
      WEFT_MPI(MPI_Isend, base, 1, type, message.peer(), tag, channel().comm(), request++);
    }
  }

  std::vector<TypedMessage> receives_;
  std::vector<TypedMessage> sends_;
};

}  // namespace

Messengers make_datatype_messengers(const std::shared_ptr<Channel>& channel,
                                    const std::shared_ptr<Arena>& arena,
                                    std::span<const Exchange> exchanges) {
  return make_pairwise_messengers<DatatypeMessenger>(channel, arena, exchanges);
}

}  // namespace weft::detail
