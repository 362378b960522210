#include "harness/doctor/compilers.hpp"

namespace bench::doctor {
namespace {

Finding examine_compiler(const std::string& extension, const std::optional<std::string>& version,
                         const std::string& fix) {
  if (version) return {extension + " plug-ins", *version};
  return {extension + " plug-ins", "their compiler does not run", fix};
}

}  // namespace

Findings examine_compilers(const Facts& build, const PluginCompilers& compilers) {
  const std::string& flags = build.at("flags");
  Findings findings{{"built with", build.at("compiler") + ", " + flags}};
  if (flags.find("-fsanitize") != std::string::npos) {
    findings.back().fix = "build again without sanitizers, which slow every built-in";
  }
  if (const std::string* const nvcc = build.find("cuda_compiler")) {
    findings.push_back({"CUDA built with", *nvcc + ", for " + build.at("cuda_architectures")});
  }
  findings.push_back(
      examine_compiler(".c", compilers.c, "install gcc, or name one with --compiler or $CC"));
  findings.push_back(
      examine_compiler(".cpp", compilers.cpp, "install g++, or name one with --compiler or $CXX"));
  findings.push_back(examine_compiler(".cu", compilers.cuda,
                                      "install the CUDA Toolkit and put its bin on the PATH, or "
                                      "name nvcc with --nvcc or $CUDACXX"));
  return findings;
}

}  // namespace bench::doctor
