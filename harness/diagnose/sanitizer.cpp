#include "harness/diagnose/sanitizer.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <vector>

#include "harness/core/error.hpp"
#include "harness/core/process.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

constexpr const char* kProgram = "compute-sanitizer";
constexpr std::size_t kMostLines = 6;

std::filesystem::path make_temporary_file() {
  std::string path = std::filesystem::temp_directory_path() / "bench-sanitizer-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) throw_errno("creating " + path);
  close(descriptor);
  return path;
}

void require_program() {
  try {
    run_program({kProgram, "--version"});
  } catch (const Unavailable&) {
    throw Unavailable("--sanitize needs compute-sanitizer on the PATH; it is in the CUDA Toolkit");
  }
}

}  // namespace

Sanitizer::Sanitizer(std::string tool, const Implementation& implementation)
    : tool_(std::move(tool)), implementation_(implementation), log_(make_temporary_file()) {}

Sanitizer::~Sanitizer() {
  worker_.reset();
  std::error_code ignored;
  std::filesystem::remove(log_, ignored);
}

void Sanitizer::run(const PreparedCase& prepared) {
  const Settings& settings = prepared.spec().settings;
  if (!worker_) start(settings);
  try {
    worker_->set_up(prepared.problem(), settings);
    worker_->upload(prepared.inputs());
    worker_->call();
    worker_->release();
  } catch (const Failure&) {
    require_clean_log();  // The tool's words say more than the CUDA error that follows them.
    worker_.reset();
    throw;
  }
  require_clean_log();
}

void Sanitizer::finish() {
  if (!worker_) return;
  worker_->finish();
  require_clean_log();
  worker_.reset();
}

void Sanitizer::start(const Settings& settings) {
  require_program();
  std::filesystem::resize_file(log_, 0);
  // Libraries probe CUDA with calls that fail by design, so those are not reported.
  const std::vector<std::string> launcher{kProgram, "--tool=" + tool_,
                                          "--log-file=" + log_.string(), "--show-backtrace=no",
                                          "--report-api-errors=no"};
  worker_ = std::make_unique<Worker>(worker_command_of(implementation_), settings, launcher);
}

std::string Sanitizer::first_report() const {
  std::ifstream log(log_);
  std::vector<std::string> lines;
  for (std::string line; lines.size() < kMostLines && std::getline(log, line);) {
    const std::string_view text = trim(line.erase(0, line.find_first_not_of('=')));
    if (text.empty() && !lines.empty()) break;
    if (text.empty() || text == "COMPUTE-SANITIZER" || text.find(" SUMMARY: ") != text.npos) {
      continue;
    }
    lines.emplace_back(text);
  }
  return join(lines, "\n");
}

void Sanitizer::require_clean_log() {
  const std::string report = first_report();
  if (report.empty()) return;
  worker_.reset();
  if (report.find("not supported") != std::string::npos) {
    throw Unavailable("compute-sanitizer cannot work here: " + report);
  }
  throw Failure(Status::wrong, tool_ + ": " + report);
}

}  // namespace bench
