// The filter: scores a panel of queries against a chunk of rows, and lists the pairs whose score,
// a lower bound of their distance, is under the query's limit.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/search/cpu/codes.hpp"

namespace bench::search::cpu {

inline constexpr int kMaxPanelWidth = 48;
inline constexpr int kMaxChunkRows = 1024;
inline constexpr int kMaxRanks = 15;

/// Queries side by side, one to a vector lane.
struct alignas(64) Panel {
  float bias[kMaxPanelWidth];
  float slack[kMaxPanelWidth];
  float step[kMaxPanelWidth];
  /// [word][lane].
  const Word* words;
};

/// Whole groups of rows. The first row of a group has the largest slack of all in it.
struct Chunk {
  /// [row][word].
  const Word* words;
  const Terms* terms;
  int rows;
};

struct FilterJob {
  const Panel& panel;
  Chunk chunk;
  std::int64_t word_count;
  std::int64_t k;
  /// The scores to beat, by lane.
  const float* query_limits;
  /// By row, where the rows are looking for neighbours too; else null.
  const float* row_limits;
  /// Every query of the panel may find the chunk's rows before this one.
  std::int64_t findable_rows;
  /// True if there are no other rows and all may be found, so that scores can prove an answer.
  bool is_only_chunk;
};

/// Its lane and row count from the start of the panel and the chunk.
struct Candidate {
  float score;
  std::uint16_t lane;
  std::uint16_t row;
};

/// Answers that need no candidates.
struct alignas(64) Ranks {
  std::int32_t rows[kMaxRanks][kMaxPanelWidth];
  /// A bit for each lane that has one.
  std::uint64_t proven;
};

struct alignas(64) FilterScratch {
  /// Room for every score, and for the least of each few.
  float scores[2 * kMaxPanelWidth * kMaxChunkRows];
  Candidate candidates[kMaxPanelWidth * kMaxChunkRows];
  Ranks ranks;
};

struct Filter {
  Coding queries;
  Coding rows;
  int panel_width;
  /// It pays while it rules out this many pairs for each one that it lets through in vain.
  int break_even;
  /// Below this, its products save less than the rest of it costs.
  int fewest_dims;
  /// Returns how many candidates it left in the scratch memory.
  int (*run)(const FilterJob& job, FilterScratch& scratch);
};

Filter float_filter();

/// Empty where the instruction set in use has no products of bytes.
std::optional<Filter> byte_filter();

}  // namespace bench::search::cpu
