// What workloads do with the user's own arrays. Every refusal is a BadInput.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "harness/core/error.hpp"
#include "harness/core/workload.hpp"
#include "harness/data/convert.hpp"

namespace bench {

/// "input 'train' has nan at row 17, column 0" and then `problem`.
BadInput bad_element(std::string_view name, const ArrayView& array, std::int64_t position,
                     const std::string& problem);

/// Sets a parameter that follows from `input`, unless the user chose another value for it.
void follow_input(Request& request, std::string_view param, const ParamValue& value,
                  std::string_view input);

/// Sets the parameters that the declared shapes of the given arrays decide: "n + 1" and 8 values
/// give n = 7. Arrays that disagree are left for `conform` to refuse.
void follow_shapes(const ArrayDeclarations& arrays, Request& request);

/// A text file is always read as a table, so a column or a single cell stands for a lower rank.
Shape shape_at_rank(const Array& array, std::size_t rank);

/// The array in the type and shape of `spec`. Refused where that would change the shape's meaning,
/// or a value by more than rounding.
Array conform(const std::string& name, const Array& array, const ArraySpec& spec);

/// Removes parameters that `input` leaves without effect, unless the user chose one.
void drop_params(Request& request, std::initializer_list<std::string_view> params,
                 std::string_view input);

/// Requires the shape [rows, columns], with at least one column.
void require_table(std::string_view name, const ArrayView& array);

/// The length of an array of shape [n], [n, 1] or [1, n].
std::int64_t column_length(std::string_view name, const ArrayView& array);

/// Requires one element of `column` for each row of `table`.
void require_one_per_row(const Request& request, std::string_view column, std::string_view table);

/// The largest magnitude of which `terms` squares can be summed in `precision`.
double largest_to_square(DType precision, double terms);

enum class NonFinite { refused, allowed };

/// Requires every finite value to be within `limit` of 0. `precision` is what sets that limit.
void require_magnitudes(std::string_view name, const ArrayView& array, double limit,
                        DType precision, NonFinite non_finite);

/// As a one-dimensional int64 array. Floats must be whole.
Array integer_column(std::string_view name, const Array& array);

}  // namespace bench
