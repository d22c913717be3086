#include "device/gpus.hpp"

#ifndef WEFT_HAS_CUDA
namespace weft::detail {

std::optional<std::string> gpu_obstacle() { return "Weft was built without GPU support"; }

const Gpus* started_gpus() { return nullptr; }

}  // namespace weft::detail
#endif
