#include "fields.hpp"

namespace weft::python {

Indices read_indices(nb::handle value) {
  std::vector<Index> values;
  if (nb::try_cast(value, values)) return values;
  throw nb::type_error(
      nb::str("expected integers of up to 63 bits, not {!r}").format(value).c_str());
}

Element read_element(nb::handle value) {
  return {read_value<ElementType>(value["type"]), nb::cast<std::size_t>(value["bytes"])};
}

Box read_box(nb::handle value) {
  return {read_indices(value["lower"]), read_indices(value["upper"])};
}

Placement read_placement(nb::handle value) {
  Placement placement;
  Fields fields(value);
  fields.read("box", placement.box, read_box);
  fields.read("strides", placement.strides);
  fields.read("order", placement.order);
  fields.read("batch_stride", placement.batch_stride);
  fields.read("separate", placement.separate);
  return placement;
}

Layout read_layout(nb::handle value) {
  Layout layout;
  Fields fields(value);
  fields.read("box", layout.box, read_box);
  fields.read("strides", layout.strides);
  fields.read("batch", layout.batch);
  fields.read("batch_stride", layout.batch_stride);
  fields.read("first_batch", layout.first_batch);
  return layout;
}

nb::tuple to_python(const Indices& values) {
  return nb::tuple(nb::cast(std::vector<Index>(values.begin(), values.end())));
}

nb::tuple to_python(const Box& box) {
  return nb::make_tuple(to_python(box.lower), to_python(box.upper));
}

nb::tuple to_python(const Layout& layout) {
  return nb::make_tuple(to_python(layout.box), to_python(layout.strides), layout.batch,
                        layout.batch_stride, layout.first_batch);
}

}  // namespace weft::python
