#pragma once

#include <vector>

#include "weft/indices.hpp"

namespace weft::detail {

/// Ways to write `ranks` as a product with one factor for each of `places`. Those with fewer
/// factors above 1 come first, then those that have them earlier, then the squarer ones. There are
/// at most `most` such factors, and three or more only in neighbouring places.
std::vector<Indices> factorisations(Index ranks, int places, int most);

}  // namespace weft::detail
