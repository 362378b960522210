#pragma once

#include <filesystem>
#include <string>

#include "harness/core/array.hpp"

namespace bench {

/// The FILE of FILE or FILE:MEMBER. Since names may hold colons, it is the longest one that exists.
std::filesystem::path file_of(const std::string& source);

/// Reads what `--input NAME=SOURCE` names, where SOURCE is FILE or FILE:MEMBER. That is one array
/// called `name`, or several where one file stands for several inputs. Throws UsageError.
Arrays read_input(const std::string& name, const std::string& source);

/// Writes a .npy file, creating its folder. Throws UsageError.
void write_npy(const std::filesystem::path& file, const ArrayView& array);

}  // namespace bench
