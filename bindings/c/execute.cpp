#include "buffer_reader.hpp"
#include "weft/weft.hpp"

using namespace weft;
using namespace weft::c;

namespace {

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
void run_one_way(TwoWay& plan, const Request& request, bool whole) {
  const auto& [action, source, destination, call] = request;
  const bool forward = action == WEFT_ACTION_FORWARD;
  const bool same = plan.in_place() && source.data == destination.data && source.entries.empty();
  const Buffer& from = same ? destination : source;
  if (!whole) {
    return plan.start(forward ? Direction::forward : Direction::backward, from, destination, call);
  }
  forward ? plan.forward(from, destination, call) : plan.backward(from, destination, call);
}

void run_halo(Halo& halo, const Request& request, bool whole) {
  const auto& [action, source, destination, call] = request;
  if (action == WEFT_ACTION_SUM_HALO) {
    return whole ? halo.sum(destination, call) : halo.start_sum(destination, call);
  }
  whole ? halo.fill(destination, call) : halo.start_fill(destination, call);
}

void run_spectrum(PowerSpectrum& spectrum, const Request& request) {
  Buffer source = request.source;
  const Buffer& sums = request.destination;
  const std::string fault =
      "the sums need room for " + std::to_string(spectrum.size()) + " doubles";
  const bool fits = sums.data != nullptr &&
                    sums.bytes.value_or(-1) / sizeof(double) >= spectrum.size() &&
                    sums.element.value_or(ElementType::float64) == ElementType::float64;
  if (!fits && source.fault == nullptr) source.fault = fault.c_str();
  const std::vector<double>& values = spectrum.execute(source, request.call);
  std::copy(values.begin(), values.end(), static_cast<double*>(sums.data));
}

/// Refuses an action that this kind of plan does not have.
void check_action(const weft_plan* plan, weft_action action, bool whole) {
  if (action == WEFT_ACTION_CONVOLVE) {
    plan_as<Convolution>(plan, "a convolution");
  } else if (action == WEFT_ACTION_SUM_POWER) {
    if (!whole) refuse("a power spectrum has no halves");
    plan_as<PowerSpectrum>(plan, "a power spectrum");
  } else if (action == WEFT_ACTION_FILL_HALO || action == WEFT_ACTION_SUM_HALO) {
    plan_as<Halo>(plan, "a halo");
  } else if (dynamic_cast<Plan*>(plan->plan.get()) == nullptr) {
    plan_as<Redistribution>(plan, "a transform or a redistribution");
  }
}

void run_request(PlanBase& plan, const Request& request, bool whole) {
  const auto& [action, source, destination, call] = request;
  if (auto* transform = dynamic_cast<Plan*>(&plan)) return run_one_way(*transform, request, whole);
  if (auto* halo = dynamic_cast<Halo*>(&plan)) return run_halo(*halo, request, whole);
  if (auto* convolution = dynamic_cast<Convolution*>(&plan)) {
    return whole ? convolution->execute(source, destination, call)
                 : convolution->start(source, destination, call);
  }
  if (auto* spectrum = dynamic_cast<PowerSpectrum*>(&plan)) return run_spectrum(*spectrum, request);
  run_one_way(dynamic_cast<Redistribution&>(plan), request, whole);
}

weft_status submit(bool whole, weft_plan* plan, const weft_action& action,
                   const weft_buffer& source, const weft_buffer& destination,
                   const weft_call* call) {
  return guard([&] {
    required(plan, "plan");
    BufferReader reader;
    Request request;
    const weft_status status = guard([&] {
      const weft_action checked = checked_choice(action, WEFT_ACTION_SUM_POWER, "weft_action");
      check_action(plan, checked, whole);
      request = {checked, reader.read(source), reader.read(destination), call_of(call)};
    });
    // The other ranks are in the call already, so the plan must do the refusing.
    if (status != WEFT_SUCCESS) {
      request.source.fault = request.destination.fault = weft_last_error();
    }
    run_request(*plan->plan, request, whole);
  });
}

}  // namespace

weft_status weft_execute(weft_plan* plan, weft_action action, weft_buffer source,
                         weft_buffer destination, const weft_call* call) {
  return submit(true, plan, action, source, destination, call);
}

weft_status weft_start(weft_plan* plan, weft_action action, weft_buffer source,
                       weft_buffer destination, const weft_call* call) {
  return submit(false, plan, action, source, destination, call);
}

weft_status weft_progress(weft_plan* plan, int* done) {
  return guard([&] {
    const bool complete = required(plan, "plan").plan->progress();
    if (done != nullptr) *done = complete ? 1 : 0;
  });
}

weft_status weft_finish(weft_plan* plan) {
  return guard([&] { required(plan, "plan").plan->finish(); });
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

weft_status weft_sum_power(weft_plan* plan, const void* input, double* sums, size_t capacity) {
  weft_buffer destination = weft_buffer_of(sums);
  destination.bytes = capacity * sizeof(double);
  return weft_execute(plan, WEFT_ACTION_SUM_POWER, weft_buffer_of(input), destination, nullptr);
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
