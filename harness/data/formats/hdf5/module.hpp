#pragma once

#include <optional>

#include "harness/data/formats/source.hpp"

/// The module's one entry point. It is built with bench, so C++ types and exceptions may cross.
extern "C" void bench_read_hdf5(const bench::formats::Source& source,
                                std::optional<bench::Array>& array);
