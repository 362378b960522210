#pragma once

#include <string>
#include <vector>

#include "harness/core/params.hpp"

namespace bench {

/// The text of the columns that hold JSON. Objects keep their order.
std::string to_column(const Params& params);
std::string to_column(const Facts& facts);
std::string to_column(const std::vector<std::string>& list);

/// These throw UsageError for text that to_column would not write.
Params params_from_column(const std::string& text);
Facts facts_from_column(const std::string& text);
std::vector<std::string> list_from_column(const std::string& text);

}  // namespace bench
