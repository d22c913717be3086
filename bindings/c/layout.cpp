#include "convert.hpp"
#include "weft/redistribution.hpp"

namespace weft::c {
namespace {

static_assert(WEFT_MAX_DIMENSIONS == max_dimensions);

weft_box box_to_c(const Box& box, int dimensions) {
  if (box.dimensions() > 0) return {to_c(box.lower), to_c(box.upper)};
  return {{dimensions, {}}, {dimensions, {}}};
}

weft_placement placement_to_c(const Placement& placement, int dimensions) {
  return {box_to_c(placement.box.value_or(Box{}), dimensions), to_c(placement.strides),
          to_c(placement.order), placement.batch_stride, 0};
}

}  // namespace

Indices from_c(const weft_indices& values) {
  if (values.count < 0 || values.count > max_dimensions) {
    refuse("a weft_indices holds 0 to 8 values, not " + std::to_string(values.count));
  }
  return {values.values, values.values + values.count};
}

Box from_c(const weft_box& box) {
  const Indices upper = from_c(box.upper);
  if (box.lower.count == 0) return {Indices::filled(upper.size(), 0), upper};
  if (box.lower.count != box.upper.count)
    refuse("the corners of a box differ in their number of axes");
  return {from_c(box.lower), upper};
}

Placement from_c(const weft_placement& placement) {
  const Box box = from_c(placement.box);
  return {box.dimensions() > 0 ? std::optional(box) : std::nullopt, from_c(placement.strides),
          from_c(placement.order), placement.batch_stride, placement.separate != 0};
}

Layout from_c(const weft_layout& layout) {
  const Box box = from_c(layout.box);
  if (layout.strides.count != box.dimensions()) refuse("a layout needs one stride for each axis");
  return {box, from_c(layout.strides), layout.batch, layout.batch_stride, layout.first_batch};
}

weft_indices to_c(const Indices& values) {
  weft_indices result{std::min(values.size(), max_dimensions), {}};
  std::copy_n(values.begin(), result.count, result.values);
  return result;
}

weft_layout to_c(const Layout& layout, int dimensions) {
  if (layout.box.dimensions() == 0 && dimensions > 0) {
    return to_c(Layout::dense(Box::of_shape(Indices::filled(dimensions, 0)), {}, layout.batch), 0);
  }
  return {box_to_c(layout.box, 0), to_c(layout.strides), layout.batch,        layout.batch_stride,
          layout.first_batch,      layout.size(),        to_c(layout.order())};
}

}  // namespace weft::c

using namespace weft::c;

weft_status weft_dense_layout(const weft_box* box, weft_indices order, weft_index batch,
                              weft_layout* layout) {
  return guard([&] {
    required(layout, "layout") =
        to_c(weft::Layout::dense(from_c(required(box, "box")), from_c(order), batch), 0);
  });
}

weft_status weft_placement_of(const weft_layout* layout, weft_placement* placement) {
  return guard([&] {
    required(placement, "placement") = placement_to_c(from_c(required(layout, "layout")), 0);
  });
}

weft_status weft_split_box(weft_indices shape, weft_indices grid, int rank, weft_box* box) {
  return weft_split_box_by(WEFT_SPLIT_BALANCED, shape, grid, rank, box);
}

weft_status weft_split_box_by(weft_split_rule rule, weft_indices shape, weft_indices grid, int rank,
                              weft_box* box) {
  return guard([&] {
    const auto known = checked_choice(rule, weft::SplitRule::fftw, "weft_split_rule");
    required(box, "box") =
        box_to_c(weft::split_box(from_c(shape), from_c(grid), rank, known), shape.count);
  });
}

weft_status weft_pencil(weft_indices shape, weft_indices grid, int axis, int rank, int contiguous,
                        weft_placement* placement) {
  return guard([&] {
    const auto pencil = weft::pencil(from_c(shape), from_c(grid), axis, rank, contiguous != 0);
    required(placement, "placement") = placement_to_c(pencil, shape.count);
  });
}
