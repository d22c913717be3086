#include "known_results/closed_form.hpp"

#include <cmath>
#include <numbers>

namespace weft::command {
namespace {

__extension__ using Wide = __int128;

/// sin(π p/q), exact to rounding near its zeros too.
long double sine(Wide p, Wide q) {
  p = (p % (2 * q) + 2 * q) % (2 * q);
  const long double sign = p < q ? 1 : -1;
  p %= q;
  return sign *
         std::sin(std::numbers::pi_v<long double> * static_cast<long double>(std::min(p, q - p)) /
                  static_cast<long double>(q));
}

Exact turn(Wide p, Wide q) { return {sine(q - 2 * p, 2 * q), sine(p, q)}; }

/// Σ z^j over j < n, for z = exp(iπ p/q).
Exact geometric_sum(Index n, Index p, Index q) {
  if (p % (2 * q) == 0) return static_cast<long double>(n);
  return turn(Wide{p} * (n - 1), 2 * q) * (sine(Wide{p} * n, 2 * q) / sine(p, 2 * q));
}

/// Σ z^(j + halves/2) (j + 1)/n over j < n, for the same z.
Exact ramp_sum(Index n, Index p, Index q, int halves) {
  const auto length = static_cast<long double>(n);
  if (p == 0) return (length + 1) / 2;
  const Exact one_minus_z = Exact(0, -2 * sine(p, 2 * q)) * turn(p, 2 * q);
  return (geometric_sum(n, p, q) / length - turn(Wide{p} * n, q)) / one_minus_z *
         turn(p * halves, 2 * q);
}

}  // namespace

Exact half_turns(Index p, Index q) { return turn(p, q); }

Exact ramp_spectrum(Kind kind, Index k, Index n) {
  const long double first = ramp(0, n);
  const long double last = k % 2 == 0 ? 1 : -1;
  switch (kind) {
    case Kind::none:
      break;
    case Kind::fft:
    case Kind::rfft: {
      if (k == 0) return static_cast<long double>(n + 1) / 2;
      const Exact angle = turn(k, n);
      return {-0.5L, angle.real() / angle.imag() / 2};
    }
    case Kind::dct1:
      return 2 * ramp_sum(n, k, n - 1, 0).real() - first - last;
    case Kind::dct2:
      return 2 * ramp_sum(n, k, n, 1).real();
    case Kind::dct3:
      return 2 * ramp_sum(n, 2 * k + 1, 2 * n, 0).real() - first;
    case Kind::dct4:
      return 2 * ramp_sum(n, 2 * k + 1, 2 * n, 1).real();
    case Kind::dst1:
      return 2 * ramp_sum(n, k + 1, n + 1, 2).imag();
    case Kind::dst2:
      return 2 * ramp_sum(n, k + 1, n, 1).imag();
    case Kind::dst3:
      return 2 * ramp_sum(n, 2 * k + 1, 2 * n, 2).imag() - last;
    case Kind::dst4:
      return 2 * ramp_sum(n, 2 * k + 1, 2 * n, 1).imag();
    case Kind::r2hc:
      return 2 * k <= n ? ramp_spectrum(Kind::fft, k, n).real()
                        : -ramp_spectrum(Kind::fft, k, n).imag();
    case Kind::hc2r: {
      // Modes 1 to `inner` have the real part (j + 1)/n and the imaginary part 1 + 2/n - (j + 1)/n.
      const Index inner = (n - 1) / 2;
      const auto share = static_cast<long double>(inner + 1) / static_cast<long double>(n);
      const Exact ramps = share * ramp_sum(inner + 1, 2 * k, n, 0);
      const long double sines = geometric_sum(inner + 1, 2 * k, n).imag();
      const long double middle = n % 2 == 0 ? last * ramp(n / 2, n) : 0;
      return 2 * (ramps.real() + ramps.imag() - (1 + 2 * first) * sines) - first + middle;
    }
    case Kind::dht: {
      const Exact mode = ramp_spectrum(Kind::fft, k, n);
      return mode.real() - mode.imag();
    }
  }
  return ramp(k, n);
}

Exact pulse_spectrum(Index width, Index k, Index n) { return geometric_sum(width, -2 * k, n); }

}  // namespace weft::command
