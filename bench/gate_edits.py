"""The edits to bzip2 1.0.8 that `bench/gate` judges. None changes the compressed output."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Replacement:
    file: str
    pattern: str
    text: str

    def apply(self, folder: Path) -> None:
        path = folder / self.file
        edited, count = re.subn(self.pattern, self.text, path.read_text("latin-1"), flags=re.DOTALL)
        if count == 0:
            sys.exit(f"{self.file} has no {self.pattern}")
        path.write_text(edited, "latin-1")


def before(file: str, pattern: str, text: str) -> Replacement:
    return Replacement(file, pattern, text + r"\n\g<0>")


def after(file: str, pattern: str, text: str) -> Replacement:
    return Replacement(file, pattern, r"\g<0>\n" + text)


UNUSED_FUNCTION = """
Int32 BZ2_runLimit = 255;
Int32 BZ2_countRuns(const UChar* block, Int32 size) {
    Int32 runs = 0;
    for (Int32 i = 1; i < size && runs < BZ2_runLimit; i++) runs += block[i] != block[i - 1];
    return runs;
}
"""
SUFFIX_OPTION = 'if (strncmp(aa->name, "--suffix=", 9) == 0) strncpy(suffix, aa->name + 9, 39); else'

REGRESSIONS = {
    "a table's rows are padded to 1 KiB": [
        Replacement("bzlib_private.h", r"(len_pack\[\w+\])\[4\]", r"\1[256]"),
    ],
    "one more call in 24": [
        before(
            "compress.c",
            r"AssertH\( nGroups < 8",
            "BZ2_hbMakeCodeLengths(s->len[0], s->rfreq[0], alphaSize, 17);",
        ),
    ],
    "an unpredictable branch": [
        before("compress.c", r"ll_i = s->unseqToSeq", "static volatile Int32 odd; if (j & 1) odd = j;"),
    ],
    "a bounds check in an inner loop": [
        after("compress.c", r"ryy_j\+\+;", "AssertH(ryy_j < yy + s->nInUse, 3008);"),
    ],
    "a table is four times as large": [
        Replacement("bzlib.c", r"BZALLOC\( 65537", "BZALLOC( 4 * 65537"),
        Replacement("blocksort.c", r"for \(i = 65536;", "for (i = 4 * 65536;"),
    ],
    "the fast sort is never chosen": [
        Replacement("blocksort.c", r"nblock < 10000\)", "nblock < 1000000)"),
    ],
}

HARMLESS = {
    "a longer message": [
        Replacement(
            "blocksort.c", "too repetitive;", "this block repeats itself too much for the main sort;"
        ),
    ],
    "a larger static buffer": [
        Replacement("bzip2.c", "FILE_NAME_LEN 1034", "FILE_NAME_LEN 4106"),
    ],
    "an unused function and variable": [
        after("blocksort.c", '#include "bzlib_private.h"', UNUSED_FUNCTION),
    ],
    "reordered functions": [
        Replacement("huffman.c", r"(void BZ2_hbMakeCodeLengths.*?\n}\n)(.*)", r"\2\1"),
    ],
    "a rename, with comments": [
        before(
            "compress.c",
            r"Int32 +zPend;",
            "/* The zeros that are not yet written.\n   A run is coded whole. */",
        ),
        Replacement("compress.c", "zPend", "pendingZeros"),
    ],
    "a new option, with a malloc": [
        after("bzip2.c", r"Int32 +workFactor;", "Char* suffix;"),
        before("bzip2.c", r"argList = NULL;", 'suffix = myMalloc(40); strcpy(suffix, ".bz2");'),
        before("bzip2.c", r'if \(ISFLAG\("--stdout"\)\)', SUFFIX_OPTION),
    ],
}
