// The settings of a plug-in that `bench tune` searches.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/config/json_node.hpp"
#include "harness/core/params.hpp"

namespace bench {

/// For each knob of a space, the position of a value in its list.
using KnobPoint = std::vector<int>;

/// Every combination of the knobs' values is a variant, unless one of `where` comes to 0.
struct KnobSpace {
  Named<std::vector<ParamValue>> values;
  /// Formulas over the knobs and a case's parameters.
  std::vector<std::string> where;

  /// Each throws UsageError.
  void add_knob(const std::string& name, const std::vector<std::string>& texts);
  void add_where(const std::string& formula);

  /// A knob of `later` replaces the one of its name. Constraints add up.
  KnobSpace operator+(const KnobSpace& later) const;
  bool operator==(const KnobSpace&) const = default;

  /// Throws UsageError for a knob that is named like a parameter, or a name that is neither.
  void require_fit(const Params& params) const;

  /// The first `most` variants, with the last knob changing fastest. A constraint on a parameter
  /// that is not in `params` is passed over. Throws UsageError if they take too long to list.
  std::vector<KnobPoint> points(const Params& params, std::size_t most) const;
  Params at(const KnobPoint& point) const;
};

/// The members "knob" and "where" of an object.
KnobSpace read_knobs(const JsonNode& object);

/// A whole number, a real one, true or false, or else text.
ParamValue parse_knob_value(const std::string& text);

/// "TILE=64" for each, which `--knob` reads back as the same.
std::vector<std::string> knob_assignments(const Params& knobs);

/// The same, each after "--knob".
std::vector<std::string> knob_words(const Params& knobs);

}  // namespace bench
