"""Writes each fuzzer's first inputs: `seeds.py FOLDER` fills FOLDER/NAME."""

import struct
import sys
from pathlib import Path


def npy(descr, order, shape, size):
    text = repr({"descr": descr, "fortran_order": order, "shape": shape}).encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text + bytes(range(size))


def elf(sections):
    """The sections, then their names; each links to the next, as .symtab does to .strtab."""
    names = b"".join(name + b"\0" for name in sections)
    body = headers = b""
    for index, (name, data) in enumerate([*sections.items(), (b"", names)]):
        place = (64 + len(body), len(data))
        headers += struct.pack("<II16xQQI20x", names.index(name), 1, *place, index + 1)
        body += data
    count = len(sections)
    start = struct.pack("<40sQ10xHHH", b"\x7fELF\2\1\1", 64 + len(body), 64, count + 1, count)
    return start + body + headers


PTX = b""".extern .func (.param .b64 r) malloc(.param .b64 n);
.func helper()
{
\t.loc\t2 7 3, function_name $L__info_string0, inlined_at 1 5 2
\t@%p1 mul.f64 %fd1, %fd2, %fd3;
}
.visible .entry _Z1kIfEvPT_(.param .u64 p)
{
\t.local .align 4 .b8 \t__local_depot0[40];
\t.loc\t1 3 0
\tst.local.f32 [%rd1], %f1;
\tcall.uni (retval0), malloc, (param0);
\tcall.uni helper, ();
}
\t.file\t1 "a.cu"
\t.file\t2 "/usr/include/c++/cmath"
"""
IMAGE = struct.pack("<HHIQ12xIIIQ", 1, 1, 48, 8, 90, 48, 2, 0) + b".entry k"

SEEDS = {
    "formula": [b"2 * rows * (cols + 1)", b"~max(ceil(n / 3), -log2(sqrt(1e3)))", b"7"],
    "ptx": [PTX],
    "fatbin": [
        elf(
            {
                b".nv_fatbin": struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(IMAGE)) + IMAGE,
                b".nv.info": struct.pack("<BBHII", 4, 0x2F, 8, 0, 32),
                b".symtab": bytes(24),
                b".strtab": b"k\0",
            }
        )
    ],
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
