#include "gpu/shapes/plane_shape.hpp"

#include "base/environment.hpp"
#include "gpu/shapes/link_shape.hpp"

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
  const ElementType precision = element.bytes > 8 || element.type == ElementType::float64
                                    ? ElementType::float64
                                    : ElementType::float32;
  if (!has_butterflies(first.length, precision) || !has_butterflies(second.length, precision))
    return false;
  if (const auto method = requested_plane_method()) return method != PlaneMethod::apart;
  // One block takes such a plane, which saves a launch.
  constexpr Index small_plane_bytes = 17 << 10;
  const auto bytes = static_cast<Index>(element.bytes);
  const Index plane_bytes = box.extent(first.axis) * box.extent(second.axis) * bytes;
  if (plane_bytes <= small_plane_bytes && box.count() * bytes >= 16 * plane_bytes) return true;
  return box.count() * bytes >= 2 * plane_bytes &&
         pays_to_link(box.count() * bytes, plane_bytes, l2_bytes);
}

}  // namespace weft::detail
