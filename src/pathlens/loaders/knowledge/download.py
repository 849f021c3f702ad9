"""Fetch a public knowledge file."""

import shutil
import time
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path

from pathlens.errors import InputError
from pathlens.progress import note

PAUSES = (0.5, 2, 5)
"""The seconds before each further attempt."""
_PASSING = (408, 429, 500, 502, 503, 504)


def download(url: str, path: Path, otherwise: str) -> None:
    """``otherwise`` is the command that loads the file once the user has it."""
    for pause in (*PAUSES, None):
        try:
            _fetch(url, path)
            return
        except (OSError, HTTPException, ValueError) as error:
            lasting = isinstance(error, ValueError)
            if isinstance(error, urllib.error.HTTPError):
                lasting = error.code not in _PASSING
                error.close()
            if lasting or pause is None:
                raise InputError(
                    f"Could not download {url}: {error}. Fetch it another way, then run `{otherwise}`."
                ) from None
            note(f"{url}: {error}. Trying again.")
            time.sleep(pause)


def _fetch(url: str, path: Path) -> None:
    request = urllib.request.Request(url, headers={"User-Agent": "pathlens"})
    with urllib.request.urlopen(request, timeout=60) as response, path.open("wb") as file:
        shutil.copyfileobj(response, file)
        if response.length:
            raise HTTPException("the connection closed early")


def release_number(given: str, database: str) -> str:
    """A release that is to be downloaded, such as 91 or v91."""
    number = given.strip().lower().removeprefix("v")
    if not (number.isascii() and number.isdecimal()):
        raise InputError(
            f"{database} numbers its releases, so {given!r} cannot be downloaded. Give --release a number."
        )
    return str(int(number))
