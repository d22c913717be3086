#pragma once

// The terms of the Navier-Stokes equations, written once: the host compiles them here, and a GPU
// plan gets their text.

#define ON_BOTH_DEVICES(...) \
  __VA_ARGS__                \
  inline constexpr const char* cuda_source = "#define DEVICE __device__\n" #__VA_ARGS__;
#define DEVICE inline

namespace taylor_green {

struct double2 {
  double x;
  double y;
};

// clang-format off
ON_BOTH_DEVICES(

/// One Runge-Kutta stage: result = start + dt * tendency(state). Each array holds three components
/// of `modes` values.
struct Stage {
  const double* k;
  const double2* start;
  const double2* state;
  unsigned long long modes;
  double dt;
  double viscosity;
};

DEVICE double wavenumber(const Stage& stage, unsigned long long mode, unsigned axis) {
  return stage.k[axis % 3 * stage.modes + mode];
}

DEVICE double k_squared(const Stage& stage, unsigned long long mode) {
  double sum = 0;
  for (unsigned axis = 0; axis < 3; ++axis) {
    sum += wavenumber(stage, mode, axis) * wavenumber(stage, mode, axis);
  }
  return sum;
}

/// The part of `field` without divergence. Taking it at every load stands in for the pressure.
DEVICE double2 velocity(const Stage& stage, const double2* field, unsigned long long mode,
                        unsigned axis) {
  double2 u = field[axis * stage.modes + mode];
  const double k2 = k_squared(stage, mode);
  for (unsigned other = 0; other < 3 && k2 > 0; ++other) {
    const double share = wavenumber(stage, mode, axis) * wavenumber(stage, mode, other) / k2;
    u.x -= share * field[other * stage.modes + mode].x;
    u.y -= share * field[other * stage.modes + mode].y;
  }
  return u;
}

/// Fields 0 to 2 are the velocity, and 3 to 5 its curl.
DEVICE double2 load_field(void*, unsigned long long offset, void* user_data, void*) {
  const Stage& stage = *static_cast<const Stage*>(user_data);
  const unsigned field = offset / stage.modes;
  const unsigned long long mode = offset % stage.modes;
  if (field < 3) return velocity(stage, stage.state, mode, field);
  const double2 a = stage.state[(field + 2) % 3 * stage.modes + mode];
  const double2 b = stage.state[(field + 1) % 3 * stage.modes + mode];
  const double ka = wavenumber(stage, mode, field + 1);
  const double kb = wavenumber(stage, mode, field + 2);
  return {kb * b.y - ka * a.y, ka * a.x - kb * b.x};
}

DEVICE void cross_product(const double* in, double* out) {
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    out[axis] = in[next] * in[3 + last] - in[last] * in[3 + next];
  }
}

DEVICE void store_result(void* result, unsigned long long offset, double2 product, void* user_data,
                         void*) {
  const Stage& stage = *static_cast<const Stage*>(user_data);
  const unsigned long long mode = offset % stage.modes;
  const double2 start = velocity(stage, stage.start, mode, offset / stage.modes);
  const double damping = stage.viscosity * k_squared(stage, mode);
  static_cast<double2*>(result)[offset] = {
      start.x + stage.dt * (product.x - damping * stage.state[offset].x),
      start.y + stage.dt * (product.y - damping * stage.state[offset].y)};
}

)
// clang-format on

}  // namespace taylor_green
