#pragma once

#include <string>

#include "harness/data/formats/source.hpp"

namespace bench::formats {

/// Reads a stream that is one .npy file of version 1 to 3. Strings are numbered if `are_labels`,
/// and refused otherwise.
Array read_npy(ByteStream stream, bool are_labels);

/// What goes before the elements in a .npy file.
std::string npy_header(const ArraySpec& spec);

}  // namespace bench::formats
