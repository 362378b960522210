"""Writes each fuzzer's first inputs: `seeds.py FOLDER` fills FOLDER/NAME."""

import struct
import sys
from pathlib import Path


def npy(descr, order, shape, size):
    text = repr({"descr": descr, "fortran_order": order, "shape": shape}).encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text + bytes(range(size))


SEEDS = {
    "npy": [
        npy("<f4", False, (2, 3), 24),
        npy(">i2", True, (2, 1, 3), 12),
        npy("<f2", False, (4,), 8),
        npy("<U2", True, (2, 2), 32),
        npy("|b1", False, (0, 9), 0),
    ],
    "vectors": [b"\0" + struct.pack("<IIff", 1, 2, 1, 2), b"\1" + struct.pack("<ifif", 1, 2, 1, 3)],
    "table": [
        b"x:\n,0,1\n0,1.5,2\n1,3.0,4\n",
        b"x:decimal=comma:a..b\n\xef\xbb\xbfsep=;\r\nTitle\r\na;b\r\n1,234;2\r\n",
        b'x:sep=space:header=yes\n# note\n"a" "b"\n"1" 1e3 nan\n"2" 2 3\n',
        b"labels:as=text\nUnnamed: 0\tlabels\n0\tcat\n1\tNA\n2\tcat\n",
        b'labels:header=no:1,1\ndog\n"c""at"\ndog\n',
    ],
    "json": [b"L[[[1, 2.5], []], []]", b'T{"labels": ["a", "b"]}', b"N[[1, 2], [3, 4e0]]"],
    "slice": [b"V:,0", b"P:,:,-1", b"P[:, 1:-9223372036854775807:-2]"],
}

for name, seeds in SEEDS.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
