#pragma once

#include <filesystem>
#include <string_view>

namespace bench {

/// Throws UsageError if `replace_file` is bound to fail. Leaves nothing behind.
void require_replaceable(const std::filesystem::path& file);

/// Whoever reads `file` sees all of its old text or all of the new, whatever fails and when.
/// A link is followed, and a device or pipe is written to. Throws UsageError.
void replace_file(const std::filesystem::path& file, std::string_view text);

}  // namespace bench
