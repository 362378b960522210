#include "harness/define/given.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "harness/core/text.hpp"
#include "harness/data/parallel.hpp"

namespace bench {
namespace {

bool is_chosen(const Request& request, std::string_view param) {
  return std::ranges::count(request.chosen, param) > 0;
}

std::string setting_text(const Request& request, std::string_view param) {
  return std::string(param) + "=" + to_string(request.params.at(param));
}

std::string place_text(const Shape& index) {
  if (index.size() == 1) return "row " + std::to_string(index[0]);
  if (index.size() != 2) return "index " + shape_text(index);
  return "row " + std::to_string(index[0]) + ", column " + std::to_string(index[1]);
}

/// Calls `visit(position, value)` for every element, in the element's own type.
template <class Visit>
void for_each_element(const ArrayView& array, const Visit& visit) {
  with_type(array.dtype, [&]<class T>() {
    const T* const values = array.as<T>();
    for_each_block(array.size(), kLightBlock, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) visit(i, values[i]);
    });
  });
}

/// The whole value of `name` at which a formula that is linear in it gives `extent`.
std::optional<std::int64_t> solve(const Formula& formula, Params params, const std::string& name,
                                  std::int64_t extent) {
  constexpr double kFar = 1 << 20;  // Beyond the bend of a formula such as max(0, n - 2).
  const auto at = [&](double value) {
    params.set(name, value);
    return formula(params);
  };
  const double root = std::round(kFar + (extent - at(kFar)) / (at(kFar + 1) - at(kFar)));
  if (!(root >= 0 && root <= 0x1p53) || at(root) != extent) return std::nullopt;
  return static_cast<std::int64_t>(root);
}

}  // namespace

BadInput bad_element(std::string_view name, const ArrayView& array, std::int64_t position,
                     const std::string& problem) {
  return BadInput(name, "has " + array.element_text(position) + " at " +
                            place_text(unravel(position, array.shape)) + " (counting from 0)" +
                            problem);
}

void follow_input(Request& request, std::string_view param, const ParamValue& value,
                  std::string_view input) {
  if (is_chosen(request, param) && request.params.at(param) != value) {
    throw BadInput(input, "gives " + std::string(param) + "=" + to_string(value) + ", but " +
                              setting_text(request, param) + " was set; leave that setting out");
  }
  request.params.set(param, value);
}

void follow_shapes(const ArrayDeclarations& arrays, Request& request) {
  std::vector<std::string> decided;
  // A bare name is the surest, and one extent's parameter may be needed to solve another's.
  for (const bool only_bare_names : {true, false, false}) {
    for (const auto& [name, array] : request.given) {
      const std::vector<Formula>& formulas = arrays.at(name).shape;
      const Shape shape = shape_at_rank(array, formulas.size());
      if (shape.size() != formulas.size()) {
        throw BadInput(name,
                       "has shape " + shape_text(shape) + ", and the workload gives it " +
                           (formulas.size() == 1 ? "a single column"
                                                 : std::to_string(formulas.size()) + " axes"));
      }
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const Formula& formula = formulas[axis];
        std::vector<std::string> open = formula.names();
        std::erase_if(open, [&](const auto& p) { return std::ranges::count(decided, p) > 0; });
        if (open.size() != 1 || formula.is_estimate()) continue;
        if (only_bare_names && formula.text() != open[0]) continue;
        if (const auto value = solve(formula, request.params, open[0], shape[axis])) {
          follow_input(request, open[0], *value, name);
          decided.push_back(open[0]);
        }
      }
    }
  }
}

Shape shape_at_rank(const Array& array, std::size_t rank) {
  const Shape& shape = array.shape;
  if (rank == 0 && array.size() == 1) return {};
  if (rank == 1 && shape.size() == 2 && (shape[0] == 1 || shape[1] == 1)) return {array.size()};
  return shape;
}

Array conform(const std::string& name, const Array& array, const ArraySpec& spec) {
  if (shape_at_rank(array, spec.shape.size()) != spec.shape) {
    throw BadInput(name, "has shape " + shape_text(array.shape) + ", and this case needs " +
                             shape_text(spec.shape));
  }
  if (const std::optional<std::int64_t> unfit = first_unfit(array, spec.dtype)) {
    throw bad_element(name, array, *unfit, ", which " + to_string(spec.dtype) + " cannot hold");
  }
  Array result = converted(array, spec.dtype);
  result.shape = spec.shape;
  return result;
}

void drop_params(Request& request, std::initializer_list<std::string_view> params,
                 std::string_view input) {
  for (const std::string_view param : params) {
    if (is_chosen(request, param)) {
      throw BadInput(input, "leaves " + setting_text(request, param) +
                                " without effect; leave that setting out");
    }
    request.params.erase(param);
  }
}

void require_table(std::string_view name, const ArrayView& array) {
  if (array.shape.size() == 2 && array.shape[1] > 0) return;
  throw BadInput(name, "has shape " + shape_text(array.shape) +
                           "; it must be [rows, dim], with dim at least 1");
}

std::int64_t column_length(std::string_view name, const ArrayView& array) {
  const Shape& shape = array.shape;
  if (shape.size() == 1 || (shape.size() == 2 && (shape[0] == 1 || shape[1] == 1))) {
    return array.size();
  }
  throw BadInput(name, "has shape " + shape_text(shape) + "; it must be a single column");
}

void require_one_per_row(const Request& request, std::string_view column, std::string_view table) {
  const std::int64_t length = column_length(column, request.given.at(column));
  const std::int64_t rows = request.given.at(table).shape[0];
  if (length == rows) return;
  std::string problem = "has " + std::to_string(length) + " values for the " +
                        std::to_string(rows) + " rows of '" + std::string(table) + "'";
  if (std::abs(length - rows) == 1) {
    problem += "; if a first line was mistaken, end the file name with :header=yes or :header=no";
  }
  throw BadInput(column, problem);
}

double largest_to_square(DType precision, double terms) {
  return with_float_type(
      precision, [&]<class T>() { return std::sqrt(std::numeric_limits<T>::max() / terms); });
}

void require_magnitudes(std::string_view name, const ArrayView& array, double limit,
                        DType precision, NonFinite non_finite) {
  const auto refusal = [&](std::int64_t position, bool is_finite) {
    if (!is_finite) return bad_element(name, array, position, "; every value must be finite");
    std::ostringstream problem;
    problem.precision(3);
    problem << ": squares overflow " << to_string(precision) << " beyond " << limit
            << "; scale the data down"
            << (precision == DType::f32 ? " or use --precision f64" : "");
    return bad_element(name, array, position, problem.str());
  };
  for_each_element(array, [&](std::int64_t position, double value) {
    if (std::abs(value) <= limit) return;
    const bool is_finite = std::isfinite(value);
    if (is_finite || non_finite == NonFinite::refused) throw refusal(position, is_finite);
  });
}

Array integer_column(std::string_view name, const Array& array) {
  Array column = array;
  column.shape = {column_length(name, array)};
  for_each_element(column, [&]<class T>(std::int64_t position, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (value != std::trunc(value)) {
        throw bad_element(name, column, position, "; it must hold whole numbers");
      }
      // Beyond this, neighbouring integers were rounded to one float before the file was written.
      if (std::abs(value) > static_cast<T>(std::int64_t{1} << std::numeric_limits<T>::digits)) {
        throw bad_element(name, column, position,
                          ", which a float cannot hold exactly; save the values as integers");
      }
    } else if constexpr (std::is_same_v<T, std::uint64_t>) {
      if (value >> 63 != 0) throw bad_element(name, column, position, ", which is beyond int64");
    }
  });
  return converted(column, DType::i64);
}

}  // namespace bench
