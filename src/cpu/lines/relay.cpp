#include "cpu/lines/relay.hpp"

#include "base/arithmetic.hpp"

namespace weft::detail::cpu {

Relay::Relay(const LaneFft& fft, const Kernels& kernels)
    : fft_(fft), starts_(fft.radices().back()), blocks_(fft.radices().front()) {
  const Index side = std::max(starts_, blocks_);
  strides_ = {kernels.number_bytes(),
              round_up(side * kernels.number_bytes(), cache_line) | cache_line};
  group_bytes_ = side * strides_[1] | cache_line;
}

void Relay::write_block(Index block, Lookahead& ahead) const {
  const HeldTile& held = ahead.held;
  fft_.write_butterfly(held.tile, block, {block * strides_[1 - held.turn], strides_[held.turn]},
                       held.rows, ahead);
}

void Relay::run(const Tile& tile, const Rows& from, const Rows& to, bool across,
                Lookahead& ahead) const {
  const int turn = 1 - ahead.held.turn;
  const auto start = [&](Index j) {
    fft_.read_butterfly(tile, j, {j * strides_[turn], strides_[1 - turn]}, from, across, ahead);
  };
  // Butterflies beyond the count of blocks find their cells empty, and are spread evenly.
  Index extra = 0;
  for (Index block = 0; block < blocks_; ++block) {
    if (ahead.held.tile.groups > 0) write_block(block, ahead);
    if (block < starts_) start(block);
    while (extra < (block + 1) * (starts_ - blocks_) / blocks_) start(blocks_ + extra++);
  }
  ahead.held = {tile, to, turn};
}

void Relay::finish(Lookahead& ahead) const {
  if (ahead.held.tile.groups == 0) return;
  for (Index block = 0; block < blocks_; ++block) write_block(block, ahead);
  ahead.held = {};
}

}  // namespace weft::detail::cpu
