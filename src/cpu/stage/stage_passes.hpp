#pragma once

#include <memory>

#include "cpu/lines/line_method.hpp"
#include "cpu/stage/block_fetcher.hpp"
#include "cpu/stage/stage_tasks.hpp"

namespace weft::detail::cpu {

/// The passes that each block of a stage goes through, and the scratch memory between them.
class StagePasses {
 public:
  struct Entry {
    std::unique_ptr<Pass> pass;
    /// Of its input.
    Box box;
    AxisSet whole;
    /// In the scratch.
    Index work_at = 0;
  };

  StagePasses(const Stage& stage, std::vector<ChainLink> chain, const StageTasks& tasks,
              const RunnerSettings& settings, MethodMaker make_method);

  const std::vector<Entry>& entries() const { return entries_; }
  /// The passes fetch the sides that it leaves to them.
  const BlockFetcher& fetcher() const { return fetcher_; }
  /// Whether the results should go past the caches. In place they are mostly there already.
  bool may_stream() const { return may_stream_; }
  bool streams_in_place() const { return streams_in_place_; }
  /// As in `Lookahead`.
  bool claims() const { return !large_ || caches().amd; }
  /// For one thread, or for all if they share the passes.
  Index scratch_bytes() const { return scratch_bytes_; }
  std::array<std::byte*, 2> buffers(std::byte* scratch, Index task) const {
    scratch += task % 2 * other_buffers_at_;
    return {scratch, scratch + second_buffer_at_};
  }
  int sweeps() const;

 private:
  void choose_streaming(const std::vector<ChainLink>& chain, const Side& input, const Side& target,
                        const StageTasks& tasks, const RunnerSettings& settings);
  void plan_fetching(const std::vector<ChainLink>& chain, Side& input, Side& target,
                     const StageTasks& tasks);
  bool streams_by_blocks(const std::vector<ChainLink>& chain, const Side& target,
                         const StageTasks& tasks) const;
  bool works_in_target(std::span<const ChainLink> links, const Side& target) const;
  Side scratch_side(const ChainLink& link, const Side& input, const StageTasks& tasks);
  /// For a side that holds a block from one pass to the next.
  void place_block(Side& side, Index bytes) const;
  void lay_out_scratch(const StageTasks& tasks, bool by_blocks);

  Shapes shapes_;
  std::vector<Entry> entries_;
  BlockFetcher fetcher_;
  bool large_;
  bool may_stream_ = false;
  bool streams_in_place_ = false;
  std::array<Index, 2> buffer_bytes_{};
  Index second_buffer_at_ = 0;
  /// Tasks take turns with the buffers if a block waits there to be streamed.
  Index other_buffers_at_ = 0;
  Index scratch_bytes_ = 0;
};

}  // namespace weft::detail::cpu
