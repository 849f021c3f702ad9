"""Match two spellings of samples' names: as tools, R and spreadsheets rewrite them, and as TCGA's barcodes nest."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile

from pathlens.loaders.tables.exports import RUN_NUMBER
from pathlens.loaders.tables.table import MISSING, canonical

Matches = list[list[int]]
"""For each sample, the rows that mean it."""

_BARCODE = re.compile(r"(tcga[-._]\w\w[-._]\w{4})(?:[-._](\d\d)[a-z]?(?:[-._].*)?)?")
_TOOL_PREFIX = re.compile(rf"^{RUN_NUMBER}((lfq[ ._])?intensity[ ._]|ibaq[ ._])?")
_ENDING = re.compile(
    r"(\.(raw|d|mzml|mzxml|wiff2?|dia|htrms|mgf|bam|cram|sam|cel|fastq|fq|txt|tsv|gz)"
    r"|[._]?(aligned\.|readspergene).*)+$"
)
_MONTHS = (
    "jan|jän|ene|gen|sty",
    "f[eé][bv]|lut",
    "m[aä]r|mrz|mrt|maa",
    "a[pbv]r|kwi",
    "ma[yijg]|mei",
    "jun|juin|giu|cze",
    "jul|juil|lug|lip",
    "aug|ago|ao[uû]|sie",
    "se[pt]|wrz",
    "o[cktu]t|paź",
    "nov|lis",
    "d[eéi][cz]|gru",
)
_DAY_AND_MONTH = re.compile(r"(\d\d?|[^\W\d]{3,9})[-./ ]+(\d\d?|[^\W\d]{3,9})\.?")
_DATE = re.compile(r"(?:20\d\d[-/.])(\d\d?)[-/.](\d\d?)(?: 00:00:00)?|(\d\d?)[-/.](\d\d?)[-/.]20\d\d")
_remembered = lru_cache(1 << 15)
"""Each name is tried against several columns, and for both ways round of the matrix."""


@_remembered
def _words(name: str) -> tuple[str, ...]:
    """Without what R and spreadsheets change: punctuation, an X before a digit, leading zeros and a trailing ``.0``."""
    name = re.sub(r"^x(?=\d)", "", re.sub(r"^(x?\d+)\.0$", r"\1", name))
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", name))


@_remembered
def _file_name(name: str) -> str:
    """Without the folder, prefix and ending that a tool adds."""
    return _ENDING.sub("", re.split(r"[\\/]", _TOOL_PREFIX.sub("", canonical(name)).rstrip("\\/"))[-1])


@_remembered
def _spelling(name: str) -> str:
    """As R's ``make.names`` leaves it, path and all."""
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", canonical(name))) + _sign(name)


def _run_name(name: str) -> str:
    return ".".join(_words(_file_name(name))) + _sign(_file_name(name))


def _sign(name: str) -> str:
    """At the end, as in ``CD4+``, it is no mere punctuation."""
    return name[-1] if name.endswith(("+", "-")) else ""


def _as_date(name: str) -> str:
    """``3-1`` and the date that a spreadsheet makes of it. Which is the month depends on its locale."""
    match = _DAY_AND_MONTH.fullmatch(canonical(name)) or _DATE.fullmatch(name)
    numbers = [
        int(part) if part.isdecimal() else next((at for at, month in enumerate(_MONTHS, 1) if re.match(month, part)), 0)
        for part in filter(None, match.groups() if match else ())
    ]
    return str(sorted(numbers)) if numbers and all(numbers) else ""


def _tcga_sample(name: str) -> str:
    match = _BARCODE.fullmatch(canonical(name))
    return re.sub(r"\W|_", "-", f"{match[1]}-{match[2]}") if match and match[2] else ""


def tcga_patient(name: str, *, tumours_only: bool = False) -> str:
    """The patient in a TCGA barcode. Sample types from 10 up are normal tissue."""
    match = _BARCODE.fullmatch(canonical(name))
    return re.sub(r"\W|_", "-", match[1]) if match and not (tumours_only and int(match[2] or 0) >= 10) else ""


def _tcga_row(name: str) -> str:
    return "" if _tcga_sample(name) else tcga_patient(name)


_Key = Callable[[str], str]
_SPELLINGS: tuple[tuple[_Key, _Key], ...] = tuple((key, key) for key in (canonical, _spelling, _run_name))
"""A sample's key and a sheet row's key, from the surest match down."""
_BARCODES: tuple[tuple[_Key, _Key], ...] = (
    (_tcga_sample, _tcga_sample),
    (lambda name: tcga_patient(name, tumours_only=True), _tcga_row),
    (_tcga_row, lambda name: tcga_patient(name, tumours_only=True)),
)
"""The same, where several samples may share a row."""


def _rows_by(key: _Key, names: Sequence[str]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    keys = {name: key(name) for name in set(names) if name.lower() not in MISSING}
    for row, name in enumerate(names):
        if name in keys:
            rows.setdefault(keys[name], []).append(row)
    return rows


def match_samples(samples: Sequence[str], names: Sequence[str]) -> Matches:
    """For each sample, the rows among ``names`` that surely mean it."""
    matches: Matches = [[] for _ in samples]
    barcodes = any(name[:4].lower() == "tcga" for name in samples)
    for level in _SPELLINGS + (_BARCODES if barcodes else ()):
        if all(matches):
            return matches
        rows, keys = _rows_by(level[1], names), list(map(level[0], samples))
        counts = Counter(keys)
        for index, key in enumerate(keys):
            if key and not matches[index] and (level in _BARCODES or counts[key] == 1):
                matches[index] = rows.get(key, [])
    return _with_dates(samples, names, matches)


def _with_dates(samples: Sequence[str], names: Sequence[str], matches: Matches) -> Matches:
    """Of those left over, a date and a pair of numbers match, if no other name has those numbers in any order."""
    keys = list(map(_as_date, samples))
    counts, rows = Counter(keys), _rows_by(_as_date, names) if any(keys) else {}
    for index, key in enumerate(keys):
        if key and not matches[index] and counts[key] == len(rows.get(key, [])) == 1:
            is_pair = [bool(re.fullmatch(r"\d+\W\d+", name)) for name in (samples[index], names[rows[key][0]])]
            matches[index] = rows[key] if is_pair[0] != is_pair[1] else []
    return matches


def match_parts(samples: Sequence[str], names: Sequence[str]) -> Matches:
    """Where one name is the other with more words, as in ``S01.sorted.dedup.bam`` or ``S01/quant.sf``. One to one."""
    matches = _contained(samples, names)
    if not any(matches):
        for row, own in enumerate(_contained(names, samples)):
            for index in own:
                matches[index] = [row]
    return matches


def _contained(longer: Sequence[str], shorter: Sequence[str]) -> Matches:
    """The first and longest run of words that is a name. A number counts only where the names start to differ."""
    rows = _rows_by(lambda name: ".".join(_words(canonical(name))), shorter)
    most = max((key.count(".") + 1 for key in rows), default=0)

    places = zip(*map(_words, map(_file_name, longer)), strict=False)
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, places)))

    def find(name: str) -> str:
        for is_path, words in enumerate((_words(_file_name(name)), _words(_ENDING.sub("", canonical(name))))):
            for start in range(len(words)):
                for end in range(min(len(words), start + most), start, -1):
                    key = ".".join(words[start:end])
                    if key in rows and not (key.isdecimal() and (start != shared or is_path)):
                        return key
        return ""

    keys = list(map(find, longer))
    counts = Counter(keys)
    return [rows[key] if key and counts[key] == len(rows[key]) == 1 else [] for key in keys]
