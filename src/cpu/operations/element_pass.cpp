#include "cpu/operations/element_pass.hpp"

#include <algorithm>

namespace weft::detail::cpu {

ElementPass::ElementPass(ElementWork work, CallerArray array, Side input, Side output,
                         AxisSet whole)
    : work_(std::move(work)),
      array_(std::move(array)),
      input_(std::move(input)),
      output_(std::move(output)),
      regions_(cut_regions(input_, output_, AxisSet(whole).set(0, whole[0] || work_.sums))) {
  if (work_.line_axis) axes_.push_back(*work_.line_axis + 1);
  for (const Index axis : fastest_first((output_.buffer < 0 ? output_ : input_).pieces.front())) {
    if (axis != 0 && !axes_.contains(axis)) axes_.push_back(axis);
  }
}

void ElementPass::run(const Block& block, const Box& part, const Worker& worker) const {
  for (const Region& region : regions_) {
    Box box = region.box;
    if (!narrow(box, part)) continue;
    const Index end = work_.output_fields > 0 ? box.lower[0] + 1 : box.upper[0];
    for (Index batch = box.lower[0]; batch < end; ++batch) {
      work_.sheets ? run_sheets(block, region, box, batch, worker.work)
                   : run_entry(block, region, box, batch);
    }
  }
}

void ElementPass::run_sheets(const Block& block, const Region& region, const Box& box, Index batch,
                             std::byte* work) const {
  // Columns lie along the fastest axis that the box has several points of, and rows along the
  // next one that makes the sheet large enough.
  constexpr Index enough_points = 1024;
  Indices others;
  for (const Index axis : axes_) {
    if (box.extent(axis) > 1 || (work_.line_axis && others.empty())) others.push_back(axis);
  }
  if (others.empty()) others.push_back(axes_[0]);
  Sheet sheet{.point = box.lower,
              .column_axis = static_cast<int>(others[0]),
              .columns = box.extent(others[0]),
              .addresses = block.addresses,
              .work = work};
  sheet.point[0] = batch;
  for (int place = 1; place < others.size(); ++place) {
    if (sheet.rows > 1 && sheet.rows * sheet.columns >= enough_points) break;
    if (box.extent(others[place]) <= sheet.rows) continue;
    sheet.row_axis = static_cast<int>(others[place]);
    sheet.rows = box.extent(sheet.row_axis);
  }
  const auto memory_of = [&](const Side& side, int number) {
    const Piece& piece = side.pieces[number];
    return SheetMemory{side.locate(block, piece, sheet.point), piece.strides[sheet.column_axis],
                       sheet.row_axis >= 0 ? piece.strides[sheet.row_axis] : 0, piece.strides[0],
                       side.fetched()};
  };
  for (int place = 0; place < others.size();) {
    sheet.input = memory_of(input_, region.inputs.front());
    if (!work_.raw) sheet.output = memory_of(output_, region.outputs.front());
    work_.sheets(sheet);
    for (place = 1; place < others.size(); ++place) {
      const Index axis = others[place];
      if (axis == sheet.row_axis) continue;
      if (++sheet.point[axis] < box.upper[axis]) break;
      sheet.point[axis] = box.lower[axis];
    }
  }
}

void ElementPass::find_in_array(const Block& block, Indices point, Run& run) const {
  const Side& side = *array_.side;
  const Piece& piece = side.pieces.front();
  point[0] = side.box.lower[0] + (point[0] - array_.first_batch) / array_.group;
  run.offset = (point[0] - array_.corner[0]) * piece.strides[0];
  for (int axis = 1; axis < point.size(); ++axis) {
    run.offset += (point[axis] - array_.corner[axis]) * piece.strides[axis];
  }
  run.buffer = side.locate(block, piece, point) - run.offset * side.element_bytes();
  run.offset_stride = piece.strides[axes_[0]];
}

void ElementPass::run_entry(const Block& block, const Region& region, const Box& box,
                            Index batch) const {
  const Piece& from = input_.pieces[region.inputs.front()];
  const Piece& to = output_.pieces[region.outputs.front()];
  const bool fields = work_.output_fields > 0;
  const bool reads = !work_.raw || array_.position != Position::load;
  const bool writes = !work_.raw || array_.position != Position::store;
  Indices point = box.lower;
  point[0] = output_.box.lower[0] + (batch - input_.box.lower[0]) / work_.group;
  std::byte* output = output_.locate(block, to, point);
  point[0] = batch;
  const std::byte* input = input_.locate(block, from, point);

  std::array<Index, Indices::capacity> index{};
  for (int axis = 1; axis < point.size(); ++axis) {
    index[axis - 1] = point[axis] + array_.origin[axis - 1];
  }
  void* call_data = block.addresses.user_data;
  Run run{.input_stride = from.strides[axes_[0]],
          .output_stride = to.strides[axes_[0]],
          .count = box.extent(axes_[0]),
          .index = index.data(),
          .dimensions = point.size() - 1,
          .axis = static_cast<int>(axes_[0]) - 1,
          .batch = fields ? 0 : batch,
          .input_field_stride = fields ? from.strides[0] : 0,
          .output_field_stride = fields ? to.strides[0] : 0,
          .user_data = call_data != nullptr ? call_data : work_.user_data};
  if (array_.side) find_in_array(block, point, run);

  const auto advance = [&](Index axis, Index steps) {
    point[axis] += steps;
    index[axis - 1] += steps;
    input += steps * from.strides[axis] * input_.element_bytes();
    output += steps * to.strides[axis] * output_.element_bytes();
    if (array_.side) run.offset += steps * array_.side->pieces.front().strides[axis];
  };
  for (int loop = 0; loop < axes_.size();) {
    run.input = reads ? input : nullptr;
    run.output = writes ? output : nullptr;
    work_.function(run);
    for (loop = 1; loop < axes_.size(); ++loop) {
      const Index axis = axes_[loop];
      if (point[axis] + 1 < box.upper[axis]) {
        advance(axis, 1);
        break;
      }
      advance(axis, box.lower[axis] - point[axis]);
    }
  }
}

}  // namespace weft::detail::cpu
