#pragma once

#include <functional>
#include <memory>
#include <span>

#include "cpu/stage/stage_tasks.hpp"

namespace weft::detail::cpu {

/// The middle of a convolution between two scratch buffers: a transform along the fastest axis,
/// operations, and the way back. It takes a block a few rows at a time, so that the planes between
/// them never exist, and what does stays in the core's own cache.
class StripPass final : public Pass {
 public:
  using MakePass = std::function<std::unique_ptr<Pass>(ChainLink&, const Side&, const Side&)>;

  /// How many of the first `links` make such a middle that pays, or 0.
  static std::size_t count_links(std::span<const ChainLink> links, const Side& input,
                                 const StageTasks& tasks, const Shapes& shapes);

  StripPass(std::span<ChainLink> links, Side input, Side output, const StageTasks& tasks,
            const MakePass& make_pass);

  void run(const Block& block, const Box& part, const Worker& worker) const override;
  Index work_bytes(int threads) const override;
  Index legs() const override;
  std::string describe() const override;

 private:
  static constexpr Index rows = max_lanes;

  std::byte* start_of(const Side& side, const Block& block, Index row) const;

  int axis_;
  Side input_;
  Side output_;
  /// Each reads buffer 0 and writes buffer 1. They take turns with two strips in the work area.
  std::vector<std::unique_ptr<Pass>> passes_;
  Index strip_bytes_ = 0;
};

}  // namespace weft::detail::cpu
