#pragma once

#include "harness/store/sqlite.hpp"

namespace bench {

/// Refuses a file that is not a bench database of a version that this build knows. Columns that it
/// lacks read as NULL.
void prepare_for_reading(const sql::Connection& connection);

/// Refuses the same, and a file that cannot be written. Adds the tables or columns that it lacks.
void prepare_for_writing(const sql::Connection& connection);

}  // namespace bench
