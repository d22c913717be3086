#include "weft/sparse.hpp"

#include "convert.hpp"

using namespace weft;
using namespace weft::c;

struct weft_sparse {
  SparseAlltoall alltoall;
  std::vector<weft_arrival> arrivals;
};

namespace {

Outbox outbox_of(const weft_outbox* callers) {
  const weft_outbox given = upgraded(&required(callers, "outbox"), weft_outbox{}, "weft_outbox");
  if (given.fault != nullptr) refuse(given.fault);
  Outbox outbox = given.datatype != nullptr ? Outbox::of_datatype(*given.datatype)
                                            : Outbox(given.element_bytes);
  const auto* next = static_cast<const std::byte*>(given.data);
  for (std::size_t i = 0; i < given.message_count; ++i) {
    const std::size_t count = (&required(given.counts, "counts"))[i];
    outbox.add(given.destinations != nullptr ? given.destinations[i] : static_cast<int>(i),
               given.messages != nullptr ? given.messages[i] : next, count);
    if (next != nullptr) next += count * outbox.element_bytes();
  }
  return outbox;
}

/// `check` refuses the other arguments, and `receive` runs the exchange.
template <class Check, class Receive>
weft_status run_exchange(weft_sparse* sparse, const weft_outbox* given, std::size_t* count,
                         const Check& check, const Receive& receive) {
  return guard([&] {
    SparseAlltoall& alltoall = required(sparse, "sparse").alltoall;
    Outbox outbox(1);
    const weft_status status = guard([&] {
      check();
      outbox = outbox_of(given);
    });
    // The other ranks are in the exchange already, so it must do the refusing.
    if (status != WEFT_SUCCESS) outbox.note_fault(weft_last_error());
    const std::size_t received = receive(alltoall, outbox);
    if (count != nullptr) *count = received;
  });
}

}  // namespace

weft_status weft_create_sparse(weft_sparse** sparse, MPI_Comm comm,
                               weft_sparse_algorithm algorithm) {
  return guard([&] {
    SparseAlgorithm chosen{};
    read_together(comm, [&] {
      required(sparse, "sparse") = nullptr;
      chosen = checked_choice(algorithm, SparseAlgorithm::rsx, "weft_sparse_algorithm");
    });
    SparseAlltoall made(comm, chosen);
    *sparse = new_together(comm, [&] { return weft_sparse{std::move(made), {}}; });
  });
}

void weft_destroy_sparse(weft_sparse* sparse) { delete sparse; }

weft_status weft_exchange(weft_sparse* sparse, const weft_outbox* outbox, void** data,
                          size_t* count) {
  return run_exchange(
      sparse, outbox, count, [&] { required(data, "data") = nullptr; },
      [&](SparseAlltoall& alltoall, const Outbox& sends) {
        std::unique_ptr<void, decltype(&weft_free)> room(nullptr, weft_free);
        const std::size_t received = alltoall.exchange_all(sends, [&](std::size_t elements) {
          room.reset(allocate_for_caller(elements * sends.element_bytes(), Device::cpu));
          return room.get();
        });
        *data = room.release();
        return received;
      });
}

weft_status weft_exchange_into(weft_sparse* sparse, const weft_outbox* outbox, void* data,
                               size_t capacity, size_t* count) {
  return run_exchange(
      sparse, outbox, count, [] {},
      [&](SparseAlltoall& alltoall, const Outbox& sends) {
        return alltoall.exchange_into(sends, data, capacity);
      });
}

weft_status weft_exchange_each(weft_sparse* sparse, const weft_outbox* outbox,
                               weft_place_function place, void* user_data, size_t* count) {
  return run_exchange(
      sparse, outbox, count, [&] { required(place, "place"); },
      [&](SparseAlltoall& alltoall, const Outbox& sends) {
        return alltoall.exchange_each(sends, [&](int source, std::size_t elements) {
          return place(source, elements, user_data);
        });
      });
}

weft_status weft_get_arrivals(weft_sparse* sparse, const weft_arrival** arrivals, size_t* count) {
  return guard([&] {
    required(sparse, "sparse").arrivals.clear();
    for (const Arrival& arrival : sparse->alltoall.arrivals()) {
      sparse->arrivals.push_back({arrival.source, arrival.count});
    }
    required(arrivals, "arrivals") = sparse->arrivals.data();
    required(count, "count") = sparse->arrivals.size();
  });
}
