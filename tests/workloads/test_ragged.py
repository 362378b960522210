import itertools
import random

import numpy as np
import pytest

ROWS = [[[1, 2], [3]], [[4, 5, 6]], [[], [7]]]


def offsets(sequences, first=0):
    return list(itertools.accumulate(map(len, sequences), initial=first))


def flat(sequences):
    return list(itertools.chain.from_iterable(sequences))


def arrays_of(rows, outer=np.int32, inner=np.int32, values=np.int64):
    """With a list in front that no row uses, and a value in front of that."""
    lists = [[-1], *flat(rows)]
    return {
        "outer": np.array(offsets(rows, 1), outer),
        "inner": np.array(offsets(lists, 1), inner),
        "values": np.array([-2, *flat(lists)], values),
    }


def random_slice(dice, rows):
    """A slice's text, and what Python makes of it."""
    index = dice.randint(-2, 1)
    kind = dice.choice(["list", "item", "range", "range", "range"])
    if kind == "list":
        picked = [row[index] for row in rows]
        return f":,{index}", {"offsets": offsets(picked), "items": flat(picked)}
    if kind == "item":
        items = [values[index] for values in flat(rows)]
        return f":,:,{index}", {"offsets": offsets(rows), "items": items}
    bounds = [None, None, *range(-7, 8), 2**63 - 1, -(2**63)]
    parts = dice.choice(bounds), dice.choice(bounds), dice.choice([None, 1, 2, 3, -1, -2, -(2**40)])
    kept = [row[slice(*parts)] for row in rows]
    text = ":," + ":".join("" if part is None else str(part) for part in parts)
    lists = flat(kept)
    return text, {"row_offsets": offsets(kept), "offsets": offsets(lists), "items": flat(lists)}


@pytest.mark.parametrize("seed", range(40))
def test_slices_follow_pythons_rules(files, seed):
    dice, numbers = random.Random(seed), itertools.count()
    rows = [
        [list(itertools.islice(numbers, dice.randint(2, 4))) for _ in range(dice.randint(2, 6))]
        for _ in range(25)
    ]
    text, expected = random_slice(dice, rows)
    for out in files.outputs("ragged", arrays_of(rows), slice=text).values():
        assert {name: array.tolist() for name, array in out.items()} == expected, text


def test_a_view_points_into_the_values(files):
    for out in files.outputs("ragged", arrays_of(ROWS), slice="[:, -1]", form="view").values():
        assert (out["starts"].tolist(), out["stops"].tolist()) == ([4, 5, 8], [5, 8, 9])


@pytest.mark.parametrize(
    "outer, inner, result",
    [
        (np.int32, np.int32, np.int32),
        (np.int32, np.int64, np.int64),
        (np.uint32, np.int32, np.int64),
    ],
)
def test_offsets_are_int32_only_if_both_inputs_are(files, outer, inner, result):
    for out in files.outputs("ragged", arrays_of(ROWS, outer, inner)).values():
        assert out["offsets"].dtype == result


def test_values_are_copied_bit_for_bit(files):
    bits = np.uint32([0x7FA00001, 0x80000000, 0xFFC12345, 1])
    arrays = {"outer": [0, 1], "inner": [0, 4], "values": bits.view(np.float32)}
    for out in files.outputs("ragged", arrays).values():
        assert out["items"].dtype == np.float32
        assert np.array_equal(out["items"].view(np.uint32), bits)


def test_the_repeated_pattern(files):
    made = files.inputs("ragged", rows=4)
    assert np.diff(made["outer"]).tolist() == [3, 3, 1, 1]
    assert np.diff(made["inner"]).tolist() == [3, 0, 2, 3, 0, 2, 2, 2]
    assert (made["outer"].dtype, made["values"].dtype) == (np.int32, np.int64)
    assert len(set(made["values"])) == 14


def test_a_few_skewed_lists_hold_most_values(files):
    lengths = np.sort(np.diff(files.inputs("ragged", pattern="skewed")["inner"]))
    assert lengths[-len(lengths) // 1000 :].sum() > lengths.sum() / 2


@pytest.mark.parametrize(
    "changes, params, said",
    [
        ({}, {"slice": ":,1"}, "past the end of row 1 "),
        ({}, {"slice": ":,-3"}, "past the end of row 0 "),
        ({}, {"slice": ":,:,0"}, "past the end of list 0 of row 2 "),
        ({}, {"slice": ":,1::0"}, "step"),
        ({}, {"slice": "0,:"}, "is not one of"),
        ({}, {"slice": ":,1:", "form": "view"}, "form=view needs"),
        ({}, {"rows": 9}, "gives rows=3"),
        ({"outer": [1, 4, 3, 6]}, {}, "'outer' has 3 at row 2"),
        ({"outer": [-1, 3, 4, 6]}, {}, "cannot be negative"),
        ({"outer": [1, 3, 4, 7]}, {}, "beyond the 6 lists"),
        ({"outer": np.int32([])}, {}, "'outer' is empty"),
        ({"values": np.arange(8)}, {}, "beyond the 8 elements"),
        ({"values": np.arange(9, dtype=np.int16)}, {}, "4 or 8 bytes"),
    ],
)
def test_refusals_name_the_cause(files, changes, params, said):
    assert said in files.refusal("ragged", arrays_of(ROWS) | changes, **params)


def test_offsets_without_their_values_are_refused(files):
    assert "'values' is missing" in files.refusal("ragged", {"outer": [0, 1], "inner": [0, 1]})
