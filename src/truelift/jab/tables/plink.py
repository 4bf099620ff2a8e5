"""A table of people as a PLINK 1 fileset, with the phenotype and the covariates beside it."""

import re
from pathlib import Path

import numpy as np

from truelift.jab.tables.table import Column, Table, cells, is_numeric, row_count

_VARIANT = re.compile(r"rs(\d+)(_.*)?")
_VARIANT_MAJOR_BED = bytes([0x6C, 0x1B, 0x01])
_BITS_OF_COPIES = np.array([0b11, 0b10, 0b00, 0b01], dtype=np.uint8)  # of the first allele: 0, 1, 2, and no call
_BASES_APART = 5_000


def write_fileset(prefix: Path, table: Table, phenotype: str) -> None:
    """A column `rs7` counts the copies of variant 7's first allele. People are named after their rows."""
    places = {name: int(found[1]) for name in table if name != phenotype and (found := _VARIANT.fullmatch(name))}
    variants = sorted(places, key=places.__getitem__)
    people = [f"p{row}\tp{row}" for row in range(1, row_count(table) + 1)]
    covariates = [name for name in table if name != phenotype and name not in places]
    lines = {
        ".bim": [f"1\t{name}\t0\t{(places[name] + 1) * _BASES_APART}\tA\tG" for name in variants],
        ".fam": [f"{who}\t0\t0\t0\t{value}" for who, value in zip(people, _texts(table[phenotype]), strict=True)],
        ".pheno.tsv": _sheet(people, table, [phenotype]),
    } | ({".covar.tsv": _sheet(people, table, covariates)} if covariates else {})
    for suffix, content in lines.items():
        Path(f"{prefix}{suffix}").write_text("\n".join(content) + "\n", encoding="utf-8")
    Path(f"{prefix}.bed").write_bytes(_VARIANT_MAJOR_BED + _packed([table[name] for name in variants]))


def _sheet(people: list[str], table: Table, names: list[str]) -> list[str]:
    rows = zip(people, *(_texts(table[name]) for name in names), strict=True)
    return ["\t".join(row) for row in (("FID\tIID", *names), *rows)]


def _texts(column: Column) -> list[str]:
    return [text or "NA" for text in cells(column)]


def _packed(variants: list[Column]) -> bytes:
    """Four people to a byte, the first in its lowest bits. What is not a number is no call."""
    copies = np.array([column if is_numeric(column) else np.full(len(column), np.nan) for column in variants], ndmin=2)
    bits = _BITS_OF_COPIES[np.where(np.isfinite(copies), np.clip(copies, 0, 2).round(), 3).astype(int)]
    fours = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 4))).reshape(len(bits), -1, 4)
    return bytes((fours << np.arange(0, 8, 2, dtype=np.uint8)).sum(axis=2, dtype=np.uint8).tobytes())
