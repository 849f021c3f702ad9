"""Fetch a public knowledge file."""

import shutil
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path

from pathlens.errors import InputError


def download(url: str, path: Path, otherwise: str) -> None:
    """``otherwise`` is the command that loads the file once the user has it."""
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "pathlens"})
        with urllib.request.urlopen(request, timeout=60) as response, path.open("wb") as file:
            shutil.copyfileobj(response, file)
            if response.length:
                raise HTTPException("the connection closed early")
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, urllib.error.HTTPError):
            error.close()
        raise InputError(f"Could not download {url}: {error}. Fetch it another way, then run `{otherwise}`.") from None
