"""Turns columns of a Parquet or Arrow file into the .npz that bench reads.

Arguments: FILE, its columns (comma-separated, or empty), the input's name, what is wanted
(numbers, labels or lists), and where to write. A refusal is printed and exits 2.
"""

import shlex
import sys
from typing import Any, NoReturn


def refuse(message: str) -> NoReturn:
    print(message)
    sys.exit(2)


try:
    import numpy as np
    import pyarrow as pa
    import pyarrow.dataset as ds
except ImportError as missing:
    refuse(
        f"Parquet and Arrow are read by pyarrow ({missing}). Run "
        f"`{shlex.quote(sys.executable)} -m pip install pyarrow numpy`, "
        "or set BENCH_PYTHON to a Python that has them"
    )


def open_dataset(file: str) -> Any:
    with open(file, "rb") as stream:
        magic = stream.read(4)
    if magic == b"\xff\xff\xff\xff":  # Arrow's streaming format, which has no magic of its own.
        return ds.dataset(pa.ipc.open_stream(file).read_all())
    return ds.dataset(file, format="ipc" if magic == b"ARRO" else "parquet")


def plain(kind: Any) -> Any:
    """The type under an extension type (Awkward's, a tensor) or a dictionary."""
    if isinstance(kind, pa.BaseExtensionType):
        return plain(kind.storage_type)
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def depth(kind: Any) -> int:
    kind = plain(kind)
    is_list = isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    return 1 + depth(kind.value_type) if is_list else 0


def choose_columns(schema: Any, member: str, name: str, wanted: str) -> list[str]:
    if member:
        chosen = [member] if member in schema.names else member.split(",")
        for column in chosen:
            if column not in schema.names:
                refuse(f"it has no column {column!r}; it has {', '.join(schema.names)}")
    elif name in schema.names:
        chosen = [name]
    else:
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        # "Unnamed: 0" is an old index that came through a CSV file.
        chosen = [c for c in schema.names if c not in index and not c.startswith("Unnamed: ")]
        if len(chosen) < len(schema.names):
            print("left out pandas' index")
        if wanted == "lists":
            chosen = [
                column for column in chosen if depth(schema.field(column).type) == 2
            ] or chosen
    if not chosen:
        refuse("it has no columns")
    is_table = wanted == "numbers" and not any(depth(schema.field(c).type) for c in chosen)
    if len(chosen) > 1 and not is_table:
        refuse(f"it holds {', '.join(chosen)}; pick one by ending its name in :{chosen[-1]}")
    return chosen


def flatten(table: Any, column: str, are_labels: bool) -> tuple[list[Any], Any]:
    """The offsets of each level of lists, outermost first, and the values."""
    array = table[column].combine_chunks()
    levels: list[Any] = []

    def place(position: int) -> str:
        for offsets in reversed(levels):
            position = int(np.searchsorted(offsets, position, side="right")) - 1
        return f"row {position + 1}, column {column!r}"

    while True:
        while array.type != plain(array.type):
            is_extension = isinstance(array, pa.ExtensionArray)
            array = array.storage if is_extension else array.dictionary_decode()
        if array.null_count:
            refuse(f"{place(array.is_null().index(True).as_py())}: a value is missing")
        if depth(array.type) == 0:
            break
        lengths = array.value_lengths().to_numpy()
        levels.append(np.insert(np.cumsum(lengths, dtype=lengths.dtype), 0, 0))
        array = array.flatten()

    if pa.types.is_null(array.type):  # Every list is empty.
        return levels, np.zeros(0, np.int64)
    values = array.to_numpy(zero_copy_only=False)
    if values.dtype.kind in "biuf":
        return levels, values
    if are_labels and isinstance(array, pa.StringArray | pa.LargeStringArray):
        return levels, np.unique(values, return_inverse=True)[1]
    refuse(f"{place(0)}: it holds {array.type}, not numbers; pick columns with :NAME,NAME")


def dense(table: Any, column: str, are_labels: bool) -> Any:
    levels, values = flatten(table, column, are_labels)
    shape = [table.num_rows]
    for offsets in levels:
        lengths = np.diff(offsets)
        uneven = np.flatnonzero(lengths != lengths[:1])
        if uneven.size:
            row = np.unravel_index(uneven[0], shape)[0] + 1
            refuse(
                f"row {row}, column {column!r}: a list has {lengths[uneven[0]]} elements, "
                f"but the first has {lengths[0]}"
            )
        shape.append(int(lengths.max(initial=0)))
    return values.reshape(shape if levels else [table.num_rows, 1])


def convert(file: str, member: str, name: str, wanted: str) -> dict[str, Any]:
    dataset = open_dataset(file)
    columns = choose_columns(dataset.schema, member, name, wanted)
    table = dataset.to_table(columns=columns)
    table.validate(full=True)
    if wanted != "lists":
        parts = [dense(table, column, wanted == "labels") for column in columns]
        return {"array": parts[0] if len(parts) == 1 else np.hstack(parts)}
    levels, values = flatten(table, columns[0], are_labels=False)
    if len(levels) != 2:
        refuse(f"column {columns[0]!r} is {table[0].type}, where lists of lists are due")
    return {"outer": levels[0], "inner": levels[1], "values": values}


def main() -> None:
    file, member, name, wanted, target = sys.argv[1:]
    try:
        arrays = convert(file, member, name, wanted)
    except (pa.ArrowException, OSError, MemoryError) as error:
        refuse(f"pyarrow cannot read it: {error}")
    with open(target, "wb") as stream:
        np.savez(stream, **arrays)


if __name__ == "__main__":
    main()
