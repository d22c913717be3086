#pragma once

#include <cstddef>
#include <memory>

#include "weft/buffer.hpp"
#include "weft/options.hpp"
#include "weft/report.hpp"

namespace weft::detail {
class Job;
}  // namespace weft::detail

namespace weft::inline WEFT_ABI {

/// The source or the destination of a call. Operations can change its element and its batch, so a
/// backward call need not mirror a forward one.
struct SideInfo {
  /// This rank's part.
  Layout layout;
  Element element;
  /// The global extents and the global batch.
  Indices shape;
  Index batch = 1;
  /// What an array needs out of place: each one, if they are separate.
  std::size_t bytes = 0;
  /// Calls pass a list with one array for each batch entry.
  bool separate = false;
  /// A raw callback reads or writes it, so calls check nothing about it.
  bool raw = false;
  /// Calls add to what it holds.
  bool accumulates = false;
};

/// What transforms, convolutions, redistributions and halo exchanges have in common. Making and
/// running a plan are collective; queries and destruction are not. One thread at a time uses it.
class WEFT_API PlanBase {
 public:
  PlanBase(PlanBase&& other) noexcept;
  PlanBase& operator=(PlanBase&& other) noexcept;
  virtual ~PlanBase();

  /// This rank's part of each side. `size()` of a layout is the elements that a buffer needs.
  const Layout& input_layout() const;
  const Layout& output_layout() const;
  const Box& input_box() const { return input_layout().box; }
  const Box& output_box() const { return output_layout().box; }
  /// The global extents of each side.
  const Indices& input_shape() const;
  const Indices& output_shape() const;
  /// The elements of each side, in a forward call.
  Element input_element() const;
  Element output_element() const;
  /// The array that a call reads, and the one that it writes. The input and the output above are
  /// those of `Direction::forward`, which is the only direction of a convolution.
  SideInfo source(Direction direction) const;
  SideInfo destination(Direction direction) const;
  /// What one array needs to hold either side.
  std::size_t in_place_bytes() const;
  bool in_place() const;

  /// Where the plan runs, which is the host after a fallback.
  Device device() const;
  Stream stream() const;

  /// What this rank needs of a `Workspace` made collectively, and of one made by `wrap`.
  std::size_t workspace_bytes() const;
  std::size_t buffer_workspace_bytes() const;
  /// All else that the plan holds on this rank: tiles, tables and the engine's scratch.
  std::size_t scratch_bytes() const;
  Workspace workspace() const;
  /// Collective. After a refusal the plan keeps the workspace it had.
  void set_workspace(const Workspace& workspace);

  /// Gives a new number or array to every variable of that name in the plan's formulas, for the
  /// calls that follow. It is not collective. An array keeps its type, and a real number stays
  /// real.
  void set(const Variable& variable);

  Report report() const;

  /// The rest of a call that was started. `progress` does all that needs no waiting for other
  /// ranks, and tells whether the call is complete; call it often, since messages move only within
  /// MPI. `finish` must follow. It throws another rank's bad argument if the start has not.
  bool progress();
  void finish();

  /// A zeroed array for one side, on the plan's device. In place, it has room for both.
  template <class T>
  Array<T> make_input_of() const {
    return Array<T>(input_layout(), device(), capacity(sizeof(T)));
  }
  template <class T>
  Array<T> make_output_of() const {
    return Array<T>(output_layout(), device(), capacity(sizeof(T)));
  }

 protected:
  explicit PlanBase(std::unique_ptr<detail::Job> job);
  detail::Job& job() const;

 private:
  Index capacity(std::size_t element_bytes) const {
    if (!in_place()) return 0;
    return static_cast<Index>((in_place_bytes() + element_bytes - 1) / element_bytes);
  }

  std::unique_ptr<detail::Job> job_;
};

}  // namespace weft::inline WEFT_ABI
