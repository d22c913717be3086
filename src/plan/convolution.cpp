#include "weft/convolution.hpp"

#include "plan/transform_recipe.hpp"

namespace weft {

Convolution::Convolution(MPI_Comm comm, const Indices& shape, ElementType type, Domain domain,
                         const std::vector<Operation>& operations, const Options& options)
    : PlanBase(detail::make_transform_job(comm, shape, type, {}, options, &operations, domain)) {}

void Convolution::execute(const Buffer& input, const Buffer& output, const Call& call) {
  job().execute(0, input, output, call);
}

const Layout& Convolution::middle_layout() const { return transform_recipe(job()).middle_layout(); }

}  // namespace weft
