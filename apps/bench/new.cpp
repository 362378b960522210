#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "apps/bench/command.hpp"
#include "harness/core/host.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/text.hpp"
#include "harness/define/definition.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// What was written, and the command that runs it.
struct Start {
  std::vector<std::string> files;
  std::vector<std::string> command;
};

std::string extension_of(const std::string& language) {
  const Named<std::string> known{{"c", ".c"}, {"cpp", ".cpp"}, {"cuda", ".cu"}, {"python", ".py"}};
  if (!known.contains(language)) throw unknown_name("language", language, known.names());
  return known.at(language);
}

fs::path templates_of(const std::string& folder) {
  return install_prefix() / "share/bench/templates" / folder;
}

/// Copies `model` with each key replaced by its value. Never overwrites.
void write_from(const fs::path& model, const fs::path& file,
                const Named<std::string>& replacements = {}) {
  const std::ifstream source(model);
  if (!source) throw UsageError("cannot read " + model.string());
  std::string text = (std::ostringstream() << source.rdbuf()).str();
  for (const auto& [key, value] : replacements) {
    for (std::size_t at = 0; (at = text.find(key, at)) != std::string::npos; at += value.size()) {
      text.replace(at, key.size(), value);
    }
  }
  std::FILE* const target = std::fopen(file.c_str(), "wx");
  const bool is_written = target != nullptr && std::fputs(text.c_str(), target) >= 0;
  if (target == nullptr || std::fclose(target) != 0 || !is_written) {
    throw UsageError("cannot write " + file.string() + ": " + std::strerror(errno) +
                     "; name another file with -o");
  }
}

/// Only a file of the user's own can be known to pass a workload of their own.
fs::path own_model(const Definition& definition, const std::string& extension) {
  if (const auto entries = definition.source.find("implementations")) {
    for (const auto& [name, entry] : entries->members()) {
      if (entry.is_text() && entry.path().extension() == extension) return entry.path();
    }
  }
  if (definition.reference && definition.reference->extension() == extension) {
    return *definition.reference;
  }
  throw UsageError(definition.info.name + " has no " + extension +
                   " file to start from; choose the --lang of one that it has");
}

class New final : public Command {
 public:
  void declare(Options& options) override {
    options.text("KIND", "plugin|workload", kind_, "What to write").required = true;
    options.text("NAME", "NAME", name_, "The plug-in's workload, or the new workload").required =
        true;
    options.text("--lang", "LANGUAGE", language_, "c, cpp (the default), cuda or python");
    options.text("-o,--output", "PATH", output_, "The plug-in's file, or the workload's folder");
    options.text("--config", "FILE", config_,
                 "For a plug-in: the config of a workload of your own");
    options.json(json_);
  }

  Exit run() override {
    if (kind_ != "plugin" && kind_ != "workload") {
      throw unknown_name("kind", kind_, {"plugin", "workload"});
    }
    const Start start = kind_ == "plugin" ? write_plugin() : write_workload();
    const std::string command = shell_line(start.command);
    if (json_) {
      const nlohmann::json document{{"schema", 1}, {"files", start.files}, {"command", command}};
      std::cout << document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
    } else {
      std::cout << "Wrote " << join(start.files, ", ") << "\nRun it with: " << command << '\n';
    }
    return Exit::ok;
  }

 private:
  Start write_plugin() const {
    // Without --lang, the file's name says which it is.
    const fs::path named = fs::path(output_.value_or("")).extension();
    const std::string extension =
        language_ || named.empty() ? extension_of(language_.value_or("cpp")) : named.string();
    if (output_ &&
        (named != extension || !fs::exists(templates_of("own") / ("plugin" + extension)))) {
      throw UsageError(*output_ + " must end in " +
                       (language_ ? extension : ".c, .cpp, .cu or .py"));
    }
    fs::path file = output_.value_or(name_ + "_" + language_.value_or("cpp") + extension);

    if (config_ && JsonNode::read(*config_).find("outputs")) {
      const Definition definition = read_definition(JsonNode::read(*config_));
      if (definition.info.name != name_) {
        throw unknown_name("workload", name_, {definition.info.name});
      }
      const fs::path model = own_model(definition, extension);
      if (!output_) file = model.parent_path() / file;  // Beside whatever the model includes.
      write_from(model, file);
      return {{file}, {"bench", "run", "--config", *config_, "--plugin", file, "--impl", "cpu"}};
    }
    write_from(templates_of(registry().workload(name_).info().name) / ("plugin" + extension), file);
    const char* const rivals = extension == ".cu" ? "cuda" : "cpu";
    return {{file}, {"bench", "run", name_, "--plugin", file, "--impl", rivals}};
  }

  Start write_workload() const {
    if (config_) throw UsageError("--config is for `bench new plugin`");
    require_plain_name(name_);
    for (const Workload* present : registry().workloads()) {
      if (present->info().name == name_)
        throw UsageError(name_ + " is built in; choose another name");
    }
    const std::string extension = extension_of(language_.value_or("cpp"));
    const fs::path mine = "mine" + extension;
    const fs::path reference = "reference" + (extension == ".cu" ? ".cpp" : extension);
    const fs::path folder = output_.value_or(name_), config = folder / (name_ + ".json");
    const Start start{{config, folder / reference, folder / mine},
                      {"bench", "run", "--config", config}};
    std::error_code shown_on_writing;
    for (const std::string& file : start.files) {
      if (fs::exists(file, shown_on_writing)) {
        throw UsageError(file + " exists; name another folder with -o");
      }
    }
    fs::create_directories(folder, shown_on_writing);

    const Named<std::string> names{{"@NAME@", name_}, {"@REFERENCE@", reference}, {"@MINE@", mine}};
    write_from(templates_of("own") / "workload.json", config, names);
    for (const fs::path& file : {reference, mine}) {
      write_from(templates_of("own") / ("plugin" + file.extension().string()), folder / file,
                 names);
    }
    return start;
  }

  std::string kind_;
  std::string name_;
  std::optional<std::string> language_;
  std::optional<std::string> output_;
  std::optional<std::string> config_;
  bool json_ = false;
};

const CommandRegistration<New> kNew(
    "new", "Write a plug-in or a workload that already runs",
    {"bench new plugin WORKLOAD --lang cuda", "bench new plugin WORKLOAD -o mine.py",
     "bench new workload axpy  # a folder with a config, a reference and an implementation"});

}  // namespace
}  // namespace bench
