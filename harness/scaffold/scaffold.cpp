#include "harness/scaffold/scaffold.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>

#include "harness/config/json_node.hpp"
#include "harness/core/registry.hpp"
#include "harness/scaffold/template_text.hpp"

namespace bench::scaffold {
namespace {

namespace fs = std::filesystem;

/// In the order of Language.
const std::vector<std::string> kLanguages{"c", "cpp", "cuda", "python"};

void write_new(const fs::path& file, const std::string& text) {
  std::FILE* const target = std::fopen(file.c_str(), "wx");
  const bool is_written = target != nullptr && std::fputs(text.c_str(), target) >= 0;
  if (target == nullptr || std::fclose(target) != 0 || !is_written) {
    const std::string cause = std::strerror(errno);
    if (target != nullptr) std::remove(file.c_str());
    throw UsageError("cannot write " + file.string() + ": " + cause +
                     "; name another file with -o");
  }
}

/// A plug-in that the workload's config names, and which therefore passes.
std::optional<fs::path> own_model(const WorkloadInfo& workload, const std::string& extension) {
  if (!workload.is_own() || workload.is_python) return std::nullopt;
  const JsonNode config = JsonNode::read(workload.sources.front());
  std::vector<JsonNode> named;
  if (const auto entries = config.find("implementations")) {
    for (const auto& [name, entry] : entries->members()) named.push_back(entry);
  }
  if (const auto reference = config.find("reference")) named.push_back(*reference);
  for (const JsonNode& entry : named) {
    if (entry.is_text() && entry.path().extension() == extension) return entry.path();
  }
  return std::nullopt;
}

/// The plug-in for templates/workload.json.
std::string axpy_text(const std::string& name, Language language) {
  const ArrayDeclaration input{Role::in, kFloat, {"n"}};
  const WorkloadInfo axpy{
      .name = name,
      .summary = "out = a * x + y",
      .params = {{.name = "a", .kind = ParamSpec::Kind::real}},
      .arrays = {{"x", input}, {"y", input}, {"out", {Role::out, kFloat, {"n"}}}},
      .sources = {name + ".json"}};
  return plugin_text(
      axpy, language,
      language == Language::python ? "np.add(a * x, y, out=out)" : "out[i] = a * x[i] + y[i];");
}

}  // namespace

Language choose_language(const std::optional<std::string>& name,
                         const std::optional<std::string>& output) {
  if (name && std::ranges::count(kLanguages, *name) == 0) {
    throw unknown_name("language", *name, kLanguages);
  }
  std::string wanted = ".c, .cpp, .cu or .py";
  for (std::size_t number = 0; number < kLanguages.size(); ++number) {
    const auto language = static_cast<Language>(number);
    if ((name || !output) && kLanguages[number] != name.value_or("cpp")) continue;
    if (!output || fs::path(*output).extension() == extension_of(language)) return language;
    if (name) wanted = extension_of(language);
  }
  throw UsageError(output.value_or("") + " must end in " + wanted);
}

NewPlugin write_plugin(const WorkloadInfo& workload, Language language,
                       const std::optional<std::string>& output) {
  const std::string extension = extension_of(language);
  fs::path file = output.value_or(workload.name + "_" +
                                  kLanguages.at(static_cast<std::size_t>(language)) + extension);
  if (const std::optional<fs::path> model = own_model(workload, extension)) {
    if (!output) file = model->parent_path() / file;  // Beside whatever the model includes.
    write_new(file, (std::ostringstream() << std::ifstream(*model).rdbuf()).str());
    return {file};
  }
  if (workload.is_own()) {
    write_new(file, plugin_text(workload, language, std::nullopt));
    return {file, false};
  }
  // A built-in ships its computation, or a whole file if its parameters decide its arrays.
  const char* const body = language == Language::python ? "body.py.in" : "body.c.in";
  const std::optional<std::string> whole = shipped(workload.name, "plugin" + extension);
  write_new(file, whole ? *whole : plugin_text(workload, language, shipped(workload.name, body)));
  return {file};
}

std::vector<std::string> write_workload(const std::string& name, Language language,
                                        const fs::path& folder) {
  require_plain_name(name);
  for (const Workload* present : registry().workloads()) {
    if (present->info().name == name) throw UsageError(name + " is built in; choose another name");
  }
  const Language of_reference = language == Language::cuda ? Language::cpp : language;
  const std::string mine = "mine" + extension_of(language);
  const std::string reference = "reference" + extension_of(of_reference);
  const Named<std::string> texts{
      {folder / (name + ".json"),
       filled(shipped("own", "workload.json").value(),
              {{"NAME", name}, {"REFERENCE", reference}, {"MINE", mine}})},
      {folder / reference, axpy_text(name, of_reference)},
      {folder / mine, axpy_text(name, language)}};
  std::error_code shown_on_writing;
  for (const std::string& file : texts.names()) {
    if (fs::exists(file, shown_on_writing)) {
      throw UsageError(file + " exists; name another folder with -o");
    }
  }
  fs::create_directories(folder, shown_on_writing);
  for (const auto& [file, text] : texts) write_new(file, text);
  return texts.names();
}

}  // namespace bench::scaffold
