#pragma once

#include "harness/data/formats/source.hpp"

// One reader for each format. Those of nested lists give the arrays named in kListParts.

namespace bench::formats {

Array read_npz(const Source& source);
Arrays read_npz_lists(const Source& source);

/// .fvecs and its kin: each row is its length, then its elements.
Array read_vecs(ByteStream stream, DType dtype);
/// .fbin and its kin: the numbers of rows and columns, then the elements.
Array read_bin(ByteStream stream, DType dtype);

/// CSV, TSV or columns set apart by spaces. Always of rank 2: i64 if every cell is written as an
/// integer or the cells are text labels, else f64.
Array read_table(std::string_view text, const Source& source);

Array read_json(std::string_view text, const Source& source);
Arrays read_json_lists(std::string_view text, const Source& source);

Array read_hdf5(const Source& source);

/// Parquet, Feather and Arrow's own files and streams.
Array read_arrow(const Source& source);
Arrays read_arrow_lists(const Source& source);

}  // namespace bench::formats
