"""What environment variables set."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from platformdirs import user_cache_path, user_data_path


@dataclass(frozen=True)
class Environment:
    home: Path = field(default_factory=lambda: user_data_path("pathlens"))
    cache: Path = field(default_factory=lambda: user_cache_path("pathlens"))
    maven_mirror: str | None = None
    reactome_url: str = "https://reactome.org"
    graphite_url: str = "https://graphiteweb.bio.unipd.it"
    token: str | None = field(default=None, repr=False)
    neo4j_uri: str | None = field(default=None, repr=False)
    neo4j_username: str = "neo4j"
    neo4j_password: str | None = field(default=None, repr=False)
    neo4j_database: str | None = None

    @staticmethod
    def read() -> "Environment":
        """Each field from its name in capitals, after PATHLENS_ unless it is Neo4j's. An empty variable is not set."""
        given: dict[str, Any] = {}
        for each in fields(Environment):
            if text := os.environ.get(("" if each.name.startswith("neo4j") else "PATHLENS_") + each.name.upper()):
                given[each.name] = Path(text) if each.type is Path else text
        return Environment(**given)

    @property
    def neo4j_login(self) -> tuple[str, str, str | None]:
        """The address of the user's server, fit to show, with the user and password: those in the URI, if any."""
        uri, password = (self.neo4j_uri or "").strip(), self.neo4j_password
        if not (login := re.fullmatch(r"([\w+]+://)?([^:]*)(?::(.*))?@([^@]*)", uri, re.DOTALL)):
            return uri, self.neo4j_username, password
        scheme, user, secret, address = login.groups("")
        return scheme + address, unquote(user) or self.neo4j_username, unquote(secret) or password
