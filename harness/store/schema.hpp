#pragma once

#include "harness/store/sqlite.hpp"

namespace bench {

/// Refuses a file that is not a bench database of a version that this build knows.
void require_schema(const sql::Connection& connection);

/// As require_schema, but gives an empty file its tables, and refuses one that cannot be written.
void prepare_for_writing(const sql::Connection& connection);

}  // namespace bench
