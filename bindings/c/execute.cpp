#include <list>

#include "convert.hpp"
#include "weft/weft.hpp"

using namespace weft;
using namespace weft::c;

namespace {

/// Owns what the `Buffer`s of one call point to. A plain pointer needs none of it.
class BufferReader {
 public:
  Buffer read(const weft_buffer& given) {
    if (given.fault != nullptr) refuse(given.fault);
    Buffer buffer(given.data);
    if (given.bytes != WEFT_UNKNOWN_BYTES) buffer.bytes = given.bytes;
    // An in-place array is larger than the Fortran pointer to either side of it.
    if (const auto bytes = allocated_bytes(given.data)) buffer.bytes = bytes;
    buffer.element = optional_element(given.element);
    if (given.layout != nullptr) buffer.layout = &layouts_.emplace_back(from_c(*given.layout));
    if (given.entry_count == 0) return buffer;
    required(given.entries, "entries");
    std::vector<Buffer>& entries = lists_.emplace_back();
    for (std::size_t i = 0; i < given.entry_count; ++i) entries.push_back(read(given.entries[i]));
    buffer.entries = entries;
    return buffer;
  }

 private:
  std::list<Layout> layouts_;
  std::list<std::vector<Buffer>> lists_;
};

struct Request {
  weft_action action = WEFT_ACTION_FORWARD;
  Buffer source;
  Buffer destination;
  Call call;
};

Call call_of(const weft_call* callers) {
  const weft_call given = upgraded(callers, weft_default_call(), "weft_call");
  return {given.has_stream != 0 ? std::optional(given.stream) : std::nullopt, given.user_data,
          given.time_stages != 0};
}

template <class TwoWay>
void run_one_way(TwoWay& plan, const Request& request) {
  const auto& [action, source, destination, call] = request;
  const bool forward = action == WEFT_ACTION_FORWARD;
  if (plan.in_place() && source.data == destination.data && source.entries.empty()) {
    return forward ? plan.forward_in_place(destination, call)
                   : plan.backward_in_place(destination, call);
  }
  forward ? plan.forward(source, destination, call) : plan.backward(source, destination, call);
}

void run_whole(weft_plan* plan, const Request& request) {
  const auto& [action, source, destination, call] = request;
  if (action == WEFT_ACTION_CONVOLVE) {
    plan_as<Convolution>(plan, "a convolution").execute(source, destination, call);
  } else if (action == WEFT_ACTION_FILL_HALO) {
    plan_as<Halo>(plan, "a halo").fill(destination, call);
  } else if (action == WEFT_ACTION_SUM_HALO) {
    plan_as<Halo>(plan, "a halo").sum(destination, call);
  } else if (auto* transform = dynamic_cast<Plan*>(plan->plan.get())) {
    run_one_way(*transform, request);
  } else {
    run_one_way(plan_as<Redistribution>(plan, "a transform or a redistribution"), request);
  }
}

void run_first_half(weft_plan* plan, const Request& request) {
  const auto& [action, source, destination, call] = request;
  if (action == WEFT_ACTION_CONVOLVE) refuse("a convolution has no halves");
  if (action == WEFT_ACTION_FILL_HALO)
    return plan_as<Halo>(plan, "a halo").start_fill(destination, call);
  if (action == WEFT_ACTION_SUM_HALO)
    return plan_as<Halo>(plan, "a halo").start_sum(destination, call);
  const auto direction = action == WEFT_ACTION_FORWARD ? Direction::forward : Direction::backward;
  plan_as<Redistribution>(plan, "a redistribution").start(direction, source, destination, call);
}

weft_status submit(void (*run)(weft_plan*, const Request&), weft_plan* plan,
                   const weft_action& action, const weft_buffer& source,
                   const weft_buffer& destination, const weft_call* call) {
  return guard([&] {
    required(plan, "plan");
    BufferReader reader;
    Request request{checked_choice(action, WEFT_ACTION_SUM_HALO, "weft_action")};
    const weft_status status = guard([&] {
      request = {request.action, reader.read(source), reader.read(destination), call_of(call)};
    });
    // The other ranks are in the call already, so the plan must do the refusing.
    if (status != WEFT_SUCCESS)
      request.source.fault = request.destination.fault = weft_last_error();
    run(plan, request);
  });
}

}  // namespace

weft_status weft_execute(weft_plan* plan, weft_action action, weft_buffer source,
                         weft_buffer destination, const weft_call* call) {
  return submit(run_whole, plan, action, source, destination, call);
}

weft_status weft_start(weft_plan* plan, weft_action action, weft_buffer source,
                       weft_buffer destination, const weft_call* call) {
  return submit(run_first_half, plan, action, source, destination, call);
}

weft_status weft_finish(weft_plan* plan) {
  return guard([&] {
    if (auto* halo = dynamic_cast<Halo*>(required(plan, "plan").plan.get())) return halo->finish();
    plan_as<Redistribution>(plan, "a redistribution or a halo").finish();
  });
}

weft_status weft_forward(weft_plan* plan, const void* input, void* output) {
  return weft_execute(plan, WEFT_ACTION_FORWARD, weft_buffer_of(input), weft_buffer_of(output),
                      nullptr);
}

weft_status weft_backward(weft_plan* plan, const void* output, void* input) {
  return weft_execute(plan, WEFT_ACTION_BACKWARD, weft_buffer_of(output), weft_buffer_of(input),
                      nullptr);
}

weft_status weft_convolve(weft_plan* plan, const void* input, void* output) {
  return weft_execute(plan, WEFT_ACTION_CONVOLVE, weft_buffer_of(input), weft_buffer_of(output),
                      nullptr);
}

weft_status weft_fill_halo(weft_plan* plan, void* data) {
  return weft_execute(plan, WEFT_ACTION_FILL_HALO, weft_buffer_of(data), weft_buffer_of(data),
                      nullptr);
}

weft_status weft_sum_halo(weft_plan* plan, void* data) {
  return weft_execute(plan, WEFT_ACTION_SUM_HALO, weft_buffer_of(data), weft_buffer_of(data),
                      nullptr);
}

weft_status weft_copy_array(MPI_Comm comm, weft_buffer source, weft_buffer destination) {
  return guard([&] {
    BufferReader reader;
    Buffer from;
    Buffer to;
    read_together(comm, [&] {
      from = reader.read(source);
      to = reader.read(destination);
    });
    copy_array(comm, from, to);
  });
}
