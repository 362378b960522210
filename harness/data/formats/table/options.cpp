#include "harness/data/formats/table/options.hpp"

#include "harness/core/error.hpp"
#include "harness/core/named.hpp"
#include "harness/core/text.hpp"

namespace bench::formats {
namespace {

template <class Value>
Value look_up(const std::string& setting, const Named<Value>& settings) {
  if (const Value* value = settings.find(setting)) return *value;
  throw unknown_name("setting", setting, settings.names());
}

}  // namespace

TableOptions TableOptions::parse(const std::string& member) {
  TableOptions options;
  std::vector<std::string> column_parts;  // A column's own name may hold a colon.
  for (const std::string& part : split(member, ':')) {
    if (part.starts_with("header=")) {
      options.has_header = look_up<bool>(part, {{"header=yes", true}, {"header=no", false}});
    } else if (part.starts_with("comments=")) {
      options.has_comments = look_up<bool>(part, {{"comments=yes", true}, {"comments=no", false}});
    } else if (part.starts_with("sep=")) {
      options.separator = look_up<char>(part, {{"sep=comma", ','},
                                               {"sep=semicolon", ';'},
                                               {"sep=tab", '\t'},
                                               {"sep=bar", '|'},
                                               {"sep=space", ' '}});
    } else if (part.starts_with("decimal=")) {
      options.decimal_mark = look_up<char>(part, {{"decimal=point", '.'}, {"decimal=comma", ','}});
    } else if (part == "as=text") {
      options.as_text = true;
    } else {
      column_parts.push_back(part);
    }
  }
  options.columns = join(column_parts, ":");
  return options;
}

}  // namespace bench::formats
