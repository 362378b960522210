#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/store/database.hpp"
#include "reports/report.hpp"

namespace bench {

struct Format {
  std::string name;
  std::string extension;
  std::string (*render)(const Report&);
  bool shows_history = false;
};

std::span<const Format> formats();

/// These throw UsageError.
const Format& format_named(std::string_view name);
const Format& format_of_file(const std::filesystem::path& file);

/// The runs, with whatever else `format` shows from the database.
Report load_report(const Database& database, std::vector<Run> runs, const Format& format);

/// Throws UsageError if `write_report_file` is bound to fail, so that nothing is measured in vain.
void check_report_file(const std::filesystem::path& file);

/// Replaces `file` atomically with a report in the format of its extension.
void write_report_file(const std::filesystem::path& file, const Database& database,
                       std::vector<Run> runs);

}  // namespace bench
