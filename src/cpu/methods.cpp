#include "cpu/lane_method.hpp"

namespace weft::detail::cpu {

std::unique_ptr<LineMethod> make_own_method(const LineUse& use) {
  return std::make_unique<LaneMethod>(use);
}

}  // namespace weft::detail::cpu
