#include "support/oracle.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace weft::test {
namespace {

std::size_t position(const Indices& shape, const Indices& point) {
  Index result = 0;
  for (int axis = 0; axis < shape.size(); ++axis) result = result * shape[axis] + point[axis];
  return static_cast<std::size_t>(result);
}

Kind inverse_kind(Kind kind) {
  if (kind == Kind::dct2) return Kind::dct3;
  if (kind == Kind::dct3) return Kind::dct2;
  if (kind == Kind::dst2) return Kind::dst3;
  if (kind == Kind::dst3) return Kind::dst2;
  if (kind == Kind::r2hc) return Kind::hc2r;
  if (kind == Kind::hc2r) return Kind::r2hc;
  return kind;
}

/// The factor of an unnormalised round trip.
Index round_trip(Kind kind, Index n) {
  if (kind == Kind::fft || kind == Kind::rfft || kind >= Kind::r2hc) return n;
  if (kind == Kind::dct1) return 2 * (n - 1);
  return kind == Kind::dst1 ? 2 * (n + 1) : 2 * n;
}

/// The matrix of one axis.
class Coefficients {
 public:
  Coefficients(const AxisTransform& axis, Direction direction, Norm norm)
      : axis_(axis), forward_(direction == Direction::forward), ortho_(norm == Norm::ortho) {
    const Index trip = round_trip(axis.kind, axis.length);
    const Index period = fourier() ? trip : 4 * trip;
    for (Index step = 0; step < period; ++step) {
      const Index folded = 2 * step > period ? step - period : step;
      roots_.push_back(std::polar(1.0L, 2 * std::numbers::pi_v<long double> * folded / period));
    }
    if (ortho_) scale_ = 1 / std::sqrt(static_cast<long double>(trip));
    if (norm == (forward_ ? Norm::forward : Norm::backward)) scale_ = 1.0L / trip;
  }

  Exact operator()(Index to, Index from) const {
    if (!fourier()) return scale_ * trigonometric(to, from);
    const Index mode = forward_ ? to : from;
    const Index point = forward_ ? from : to;
    if (axis_.modes < axis_.length && 2 * mode == axis_.modes) return 0;
    const bool halved = axis_.kind == Kind::rfft;
    const Index frequency = halved || 2 * mode < axis_.modes ? mode : mode - axis_.modes;
    const Exact root = root_at((frequency + axis_.length) * point);
    if (forward_) return scale_ * std::conj(root);
    return (halved && mode != 0 && 2 * mode != axis_.length ? 2 : 1) * scale_ * root;
  }

 private:
  bool fourier() const { return axis_.kind == Kind::fft || axis_.kind == Kind::rfft; }
  Exact root_at(Index step) const { return roots_[step % static_cast<Index>(roots_.size())]; }

  /// The real part of mode `index` or, beyond the middle, the imaginary part of mode n - `index`.
  long double half_complex(Index index, Index point) const {
    if (2 * index <= axis_.length) return root_at(4 * index * point).real();
    return -root_at(4 * (axis_.length - index) * point).imag();
  }

  long double trigonometric(Index k, Index j) const {
    const Index last = axis_.length - 1;
    const long double root2 = std::numbers::sqrt2_v<long double>;
    const auto in = [&](bool end) { return !end ? 2 : ortho_ ? root2 : 1; };
    const auto out = [&](bool end) { return end && ortho_ ? 1 / root2 : 1; };
    switch (forward_ ? axis_.kind : inverse_kind(axis_.kind)) {
      case Kind::dct1:
        return in(j == 0 || j == last) * out(k == 0 || k == last) * root_at(4 * j * k).real();
      case Kind::dct2:
        return 2 * out(k == 0) * root_at(2 * (2 * j + 1) * k).real();
      case Kind::dct3:
        return in(j == 0) * root_at(2 * j * (2 * k + 1)).real();
      case Kind::dct4:
        return 2 * root_at((2 * j + 1) * (2 * k + 1)).real();
      case Kind::dst1:
        return 2 * root_at(4 * (j + 1) * (k + 1)).imag();
      case Kind::dst2:
        return 2 * out(k == last) * root_at(2 * (2 * j + 1) * (k + 1)).imag();
      case Kind::dst3:
        return in(j == last) * root_at(2 * (j + 1) * (2 * k + 1)).imag();
      case Kind::r2hc:
        return (ortho_ && k * 2 % axis_.length != 0 ? root2 : 1) * half_complex(k, j);
      case Kind::hc2r:
        return (j * 2 % axis_.length == 0 ? 1 : ortho_ ? root2 : 2) * half_complex(j, k);
      case Kind::dht:
        return root_at(4 * j * k).real() + root_at(4 * j * k).imag();
      default:
        return 2 * root_at((2 * j + 1) * (2 * k + 1)).imag();
    }
  }

  AxisTransform axis_;
  bool forward_;
  bool ortho_;
  long double scale_ = 1;
  std::vector<Exact> roots_;
};

}  // namespace

Exact& Field::operator[](const Indices& point) { return values[position(shape, point)]; }

const Exact& Field::operator[](const Indices& point) const {
  return values[position(shape, point)];
}

Field random_field(const Indices& shape, bool complex, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto next = [&] { return static_cast<long double>(engine() >> 40) / (1 << 23) - 1; };
  Field field{shape, std::vector<Exact>(shape.product())};
  for (Exact& value : field.values) value = Exact{next(), complex ? next() : 0};
  return field;
}

Field transform_axis(const Field& field, int axis, const AxisTransform& transform,
                     Direction direction, Norm norm) {
  if (transform.kind == Kind::none) return field;
  AxisTransform full = transform;
  if (full.samples == 0) full.samples = full.length;
  if (full.modes == 0) full.modes = full.length;
  const bool halved = full.kind == Kind::rfft;
  const bool forward = direction == Direction::forward;
  const Index from_count = field.shape[axis];
  const Index to_count = !forward ? full.samples : halved ? full.modes / 2 + 1 : full.modes;
  Field result{field.shape, {}};
  result.shape[axis] = to_count;
  result.values.resize(result.shape.product());
  const Index outer = Indices(field.shape.begin(), field.shape.begin() + axis).product();
  const Index inner = Indices(field.shape.begin() + axis + 1, field.shape.end()).product();
  const Coefficients coefficients(full, direction, norm);
  for (Index to = 0; to < to_count; ++to) {
    for (Index from = 0; from < from_count; ++from) {
      const Exact c = coefficients(to, from);
      for (Index block = 0; block < outer; ++block) {
        const Exact* x = &field.values[(block * from_count + from) * inner];
        Exact* y = &result.values[(block * to_count + to) * inner];
        for (Index i = 0; i < inner; ++i) {
          y[i] += Exact(c.real() * x[i].real() - c.imag() * x[i].imag(),
                        c.real() * x[i].imag() + c.imag() * x[i].real());
        }
      }
    }
  }
  if (halved && !forward) {
    for (Exact& value : result.values) value.imag(0);
  }
  return result;
}

Field transform_field(Field field, const std::vector<AxisTransform>& axes, Direction direction,
                      Norm norm) {
  const bool forward = direction == Direction::forward;
  for (const bool halved : {forward, !forward}) {
    for (int axis = 0; axis < field.shape.size(); ++axis) {
      if ((axes[axis].kind == Kind::rfft) != halved) continue;
      field = transform_axis(field, axis, axes[axis], direction, norm);
    }
  }
  return field;
}

namespace {

/// Adds weight·exp(sign·2πi Σ k·j/n) to one batch entry, which may hold only the first indices.
void add_wave(Field& field, Index entry, const Indices& lengths, const Indices& k, int sign,
              Exact weight) {
  std::vector<Exact> product{weight};
  for (int axis = 1; axis < lengths.size(); ++axis) {
    std::vector<Exact> line;
    for (Index j = 0; j < field.shape[axis]; ++j) {
      const auto turns = static_cast<long double>(k[axis] * j % lengths[axis]) / lengths[axis];
      line.push_back(std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * turns));
    }
    std::vector<Exact> longer;
    longer.reserve(product.size() * line.size());
    for (const Exact& outer : product) {
      for (const Exact& inner : line) longer.push_back(outer * inner);
    }
    product = std::move(longer);
  }
  for (std::size_t i = 0; i < product.size(); ++i) {
    field.values[entry * product.size() + i] += product[i];
  }
}

}  // namespace

FourierPair waves_and_spikes(const Indices& shape, int halved, std::uint64_t seed) {
  Indices kept = shape;
  if (halved >= 0) kept[halved] = shape[halved] / 2 + 1;
  FourierPair pair{{shape, std::vector<Exact>(shape.product())},
                   {kept, std::vector<Exact>(kept.product())}};
  const auto points = static_cast<long double>(shape.product()) / shape[0];
  std::mt19937_64 engine(seed);
  for (Index entry = 0; entry < shape[0]; ++entry) {
    Indices spike{entry};
    Indices k{entry};
    Indices opposite{entry};
    for (int axis = 1; axis < shape.size(); ++axis) {
      spike.push_back(static_cast<Index>(engine() % shape[axis]));
      k.push_back(static_cast<Index>(engine() % shape[axis]));
      opposite.push_back((shape[axis] - k[axis]) % shape[axis]);
    }
    add_wave(pair.field, entry, shape, k, 1, 1);
    if (halved < 0) {
      pair.spectrum[k] += points;
    } else {
      for (const Indices& mode : {k, opposite}) {
        if (mode[halved] < kept[halved]) pair.spectrum[mode] += points / 2;
      }
    }
    // This height gives the spike as much weight as the wave.
    pair.field[spike] += std::sqrt(points);
    add_wave(pair.spectrum, entry, shape, spike, -1, std::sqrt(points));
  }
  if (halved >= 0) {
    for (Exact& value : pair.field.values) value = value.real();
  }
  return pair;
}

}  // namespace weft::test
