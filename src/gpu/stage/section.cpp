#include "gpu/stage/section.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "program/stage.hpp"

namespace weft::detail {
namespace {

End end_of(const Box& box, Element element, std::vector<Piece> pieces) {
  std::erase_if(pieces, [](const Piece& piece) { return piece.box.empty(); });
  return {box, element, std::move(pieces)};
}

bool sees_fields(const Chain& chain) {
  return std::ranges::any_of(chain.work.operations, fields_from);
}

}  // namespace

std::byte* locate_piece(const Addresses& addresses, const Piece& piece, Index batch,
                        std::size_t element_bytes) {
  if (piece.space != Space::workspace || piece.rank != scratch_rank) {
    return addresses.locate(piece, batch, element_bytes);
  }
  const Index entry = (batch - piece.box.lower[0]) * piece.strides[0];
  return addresses.scratch + piece.offset + entry * static_cast<Index>(element_bytes);
}

std::vector<int> End::fastest_first() const {
  const Piece& largest =
      *std::ranges::max_element(pieces, {}, [](const Piece& piece) { return piece.box.count(); });
  const Indices axes = detail::fastest_first(largest);
  return {axes.begin(), axes.end()};
}

bool Section::convolves() const {
  return transforms.size() == 2 && transforms[0].axis == transforms[1].axis;
}

bool Section::has_fields() const { return std::ranges::any_of(middle, sees_fields); }

Indices Section::walked_extents() const {
  Indices extents = source.box.extents();
  extents[0] /= input_fields() * members();
  return extents;
}

bool can_fuse(const Section& section) {
  const std::vector<Transform>& transforms = section.transforms;
  return !section.has_fields() && transforms[0].length == transforms[1].length &&
         transforms[0].kind == Kind::fft && transforms[1].kind == Kind::fft;
}

Section section_of(const Stage& stage) {
  const Step& last = stage.steps.back();
  Section section{stage.precision, end_of(stage.box, stage.element, stage.sources),
                  end_of(last.box, last.element, stage.destinations)};
  const auto transforms = std::ranges::count_if(
      stage.steps, [](const Step& step) { return std::holds_alternative<Transform>(step.work); });
  Box box = stage.box;
  for (const Step& step : stage.steps) {
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      section.transforms.push_back(*transform);
    } else {
      Chain chain{std::get<Elementwise>(step.work), box, Indices::filled(box.dimensions(), 0)};
      const std::vector<StageOperation>& operations = chain.work.operations;
      if (const auto* sum =
              operations.empty() ? nullptr : std::get_if<SumBatch>(&operations.back())) {
        section.group = chain.group = sum->group;
        section.accumulate = sum->accumulate;
      }
      if (chain.work.position == Position::load) {
        chain.strides = stage.sources.front().strides;
        section.before.push_back(chain);
      } else if (chain.work.position == Position::store) {
        chain.strides = stage.destinations.front().strides;
        section.after.push_back(chain);
      } else if (transforms != 1) {
        section.middle.push_back(chain);
      } else if (!sees_fields(chain)) {
        (section.transforms.empty() ? section.before : section.after).push_back(chain);
      } else {
        fail(ErrorCode::internal, "a callback over fields needs a transform on both sides or none");
      }
    }
    box = step.box;
  }
  return section;
}

Section copy_section(ElementType precision, const End& from, const End& to, double scale) {
  Section section{precision, from, to};
  if (scale != 1) section.after.push_back({{Position::store, {Scale{scale}}}, from.box});
  return section;
}

}  // namespace weft::detail
