#include "device/cuda/cufft.hpp"

#include <cufftXt.h>

#include "base/fail.hpp"
#include "device/cuda/driver.hpp"
#include "device/library.hpp"

#define WEFT_CUFFT_FUNCTIONS(X) \
  X(cufftCreate)                \
  X(cufftDestroy)               \
  X(cufftSetAutoAllocation)     \
  X(cufftMakePlanMany64)        \
  X(cufftSetWorkArea)           \
  X(cufftSetStream)             \
  X(cufftXtExec)

#define WEFT_CUFFT(function, ...) check_cufft(cufft().function(__VA_ARGS__), #function)

namespace weft::detail {
namespace {

const Library& cufft_library() {
  // CUDA 12 has cuFFT 11, and CUDA 13 has cuFFT 12.
  constexpr const char* variable = "WEFT_CUFFT_LIBRARY";
  static const Library library = driver_predates_cuda_13()
                                     ? Library({"libcufft.so.11"}, variable)
                                     : Library({"libcufft.so.12", "libcufft.so.11"}, variable);
  return library;
}

struct Cufft {
#define WEFT_BIND(function)        \
  decltype(&::function) function = \
      reinterpret_cast<decltype(&::function)>(cufft_library().require(#function));
  WEFT_CUFFT_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
};

const Cufft& cufft() {
  static const Cufft functions;
  return functions;
}

void check_cufft(cufftResult result, const char* call) {
  if (result == CUFFT_SUCCESS) return;
  if (result == CUFFT_ALLOC_FAILED) fail(ErrorCode::out_of_memory, call, " ran out of memory");
  if (result == CUFFT_INVALID_SIZE || result == CUFFT_NOT_SUPPORTED) {
    fail(ErrorCode::unavailable, "cuFFT does not support a transform of this size");
  }
  fail(ErrorCode::device, call, " failed with cuFFT's error ", static_cast<int>(result));
}

cufftType cufft_type(const CufftProblem& problem) {
  const bool single = problem.precision == ElementType::float32;
  if (!problem.real) return single ? CUFFT_C2C : CUFFT_Z2Z;
  if (problem.direction == Direction::forward) return single ? CUFFT_R2C : CUFFT_D2Z;
  return single ? CUFFT_C2R : CUFFT_Z2D;
}

}  // namespace

std::optional<std::string> cufft_obstacle() {
  if (cufft_library()) return std::nullopt;
  return concat("no cuFFT: ", cufft_library().problem());
}

CufftPlan::CufftPlan(CufftProblem problem)
    : gpu_(context_device()),
      sign_(problem.direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE) {
  WEFT_CUFFT(cufftCreate, &handle_);
  try {
    WEFT_CUFFT(cufftSetAutoAllocation, handle_, 0);
    WEFT_CUFFT(cufftMakePlanMany64, handle_, static_cast<int>(problem.lengths.size()),
               problem.lengths.data(), problem.input.embedding.data(), problem.input.stride,
               problem.input.distance, problem.output.embedding.data(), problem.output.stride,
               problem.output.distance, cufft_type(problem), problem.batch, &work_bytes_);
  } catch (const Error&) {
    cufft().cufftDestroy(handle_);
    throw;
  }
}

CufftPlan::~CufftPlan() {
  with_gpu(gpu_, [&] { cufft().cufftDestroy(handle_); });
}

void CufftPlan::execute(void* input, void* output, void* work, Stream stream) {
  if (work_bytes_ > 0) WEFT_CUFFT(cufftSetWorkArea, handle_, work);
  WEFT_CUFFT(cufftSetStream, handle_, cuda_stream(stream));
  WEFT_CUFFT(cufftXtExec, handle_, input, output, sign_);
}

}  // namespace weft::detail
