#pragma once

#include <optional>
#include <string>

#include "cpu/fft/core_fft.hpp"

// Host libraries that supply the complex FFT inside Weft's stages. They are loaded on first use.

namespace weft::detail {

std::optional<std::string> fftw_obstacle();
std::unique_ptr<cpu::CoreFft> make_fftw_fft(const cpu::CoreSpec& spec);

std::optional<std::string> mkl_obstacle();
std::unique_ptr<cpu::CoreFft> make_mkl_fft(const cpu::CoreSpec& spec);

}  // namespace weft::detail
