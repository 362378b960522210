// What the paths take, in nanoseconds on an H100. Only ratios of these are used, and those differ
// less between cards than the costs do.
#pragma once

#include "kernels/search/cuda/choice.hpp"

namespace bench::search::gpu {

/// `packs_rows` counts the packing of the rows, for the paths that read them so.
double cost_ns(PathKind path, const SearchShape& shape, bool packs_rows);

/// Whether tensor_filter should give each query a block. A warp each would leave the device half
/// empty for a few queries, take too long over many long rows, and have no room for a large k.
bool ranks_by_block(const SearchShape& shape);

/// Whether small_set should rank with a heap for each lane, and not with a warp for each query.
bool keeps_heaps(const SearchShape& shape);

/// radix_select measures with tiles of 8 queries by 16 rows, 16 by 32, or 64 by 128.
enum class TableTile { small, medium, large };

/// For one batch of the shape's queries.
TableTile table_tile(const SearchShape& shape, std::int64_t queries);

/// With more candidates than this, a query is quicker to answer by measuring every row.
std::int64_t most_worth_measuring(const SearchShape& shape);

}  // namespace bench::search::gpu
