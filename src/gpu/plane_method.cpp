#include "gpu/plane_method.hpp"

#include "geometry/environment.hpp"
#include "geometry/factors.hpp"

namespace weft::detail {

std::optional<PlaneMethod> requested_plane_method() {
  const auto text = environment_text("WEFT_GPU_PLANES");
  if (!text) return std::nullopt;
  if (*text == "apart") return PlaneMethod::apart;
  if (*text == "cache") return PlaneMethod::cache;
  if (*text == "cluster") return PlaneMethod::cluster;
  refuse("WEFT_GPU_PLANES is '", *text, "', but must be apart, cache or cluster");
}

bool goes_by_planes(std::span<const Transform> transforms, const Box& box, Element element,
                    std::size_t l2_bytes) {
  if (transforms.size() != 2) return false;
  const Transform& first = transforms[0];
  const Transform& second = transforms[1];
  const int last = box.dimensions() - 1;
  if (first.axis + second.axis != 2 * last - 1) return false;
  // The second works in place, so that the plane needs no memory of its own.
  if (second.kind == Kind::rfft || second.samples != second.modes) return false;
  if (!is_smooth(first.length) || !is_smooth(second.length)) return false;
  if (const auto method = requested_plane_method()) return method != PlaneMethod::apart;
  const auto bytes = static_cast<Index>(element.bytes);
  const auto cache = static_cast<Index>(l2_bytes);
  return box.count() * bytes > cache / 2 && first.length * second.length * bytes <= cache / 3;
}

}  // namespace weft::detail
