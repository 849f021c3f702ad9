"""The symbols that a spreadsheet may have turned into a date, as it does with SEPT2 and MARCH1."""

import re
from datetime import date, timedelta

_STEMS = {2: ("FEB",), 3: ("MARCH", "MARC"), 9: ("SEPT", "SEP"), 10: ("OCT",), 12: ("DEC",)}
_NAMES = {2: "FEB|F[EÉ]VR?", 3: "M[AÄ]R[SZ]?|MR[ZT]", 9: "SEPT?|SET", 10: "O[CK]T|OTT|OUT", 12: "D[EÉI]C|DE[SZ]"}
_NAMED = re.compile(r"(\d\d?)[-./ ]+([A-ZÄÉ]{3,4})\.?(?:[-./ ]+\d{2,4})?|([A-ZÄÉ]{3,4})(?:\.?[-/ ]|\.)(\d\d?)")
_NUMBERED = re.compile(r"(\d\d?|20\d\d)[-./](\d\d?)[-./](\d\d?|20\d\d)(?:[ T]00?:00(?::00)?)?")
_SERIALS, _DAY_ZERO = range(42_005, 49_675), date(1899, 12, 30)
"""Excel's numbers of the days from 2015 to 2035."""


def symbols_of_date(token: str) -> list[str]:
    """Of an upper-case token, with the day and month in either order. They need not exist."""
    readings: list[tuple[int, int]] = []
    if named := _NAMED.fullmatch(token):
        name, number = named[2] or named[3], int(named[1] or named[4])
        readings = [(month, number) for month, pattern in _NAMES.items() if re.fullmatch(pattern, name)]
    elif numbered := _NUMBERED.fullmatch(token):
        first, second, third = map(int, numbered.groups())
        year, readings = (first, [(second, third)]) if first > 2000 else (third, [(first, second), (second, first)])
        # SEPT5 may also have become the first of September 2005.
        readings += [(month, year % 100) for month, day in readings if day == 1]
    elif len(token) == 5 and token.isdecimal() and int(token) in _SERIALS:
        day = _DAY_ZERO + timedelta(int(token))
        readings = [(day.month, day.day)]
    return [f"{stem}{number}" for month, number in readings for stem in _STEMS.get(month, ())]
