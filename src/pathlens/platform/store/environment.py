"""What environment variables set."""

import re
from pathlib import Path
from urllib.parse import unquote

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PATHLENS_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("pathlens"))
    cache: Path = Field(default_factory=lambda: user_cache_path("pathlens"))
    maven_mirror: str | None = None
    reactome_url: str = "https://reactome.org"
    graphite_url: str = "https://graphiteweb.bio.unipd.it"
    token: SecretStr | None = None
    neo4j_uri: SecretStr | None = Field(default=None, validation_alias="NEO4J_URI")
    neo4j_username: str = Field(default="neo4j", validation_alias="NEO4J_USERNAME")
    neo4j_password: SecretStr | None = Field(default=None, validation_alias="NEO4J_PASSWORD")
    neo4j_database: str | None = Field(default=None, validation_alias="NEO4J_DATABASE")

    @property
    def neo4j_login(self) -> tuple[str, str, str | None]:
        """The address of the user's server, fit to show, with the user and password: those in the URI, if any."""
        uri = self.neo4j_uri.get_secret_value().strip() if self.neo4j_uri else ""
        password = self.neo4j_password.get_secret_value() if self.neo4j_password else None
        if not (login := re.fullmatch(r"([\w+]+://)?([^:]*)(?::(.*))?@([^@]*)", uri, re.DOTALL)):
            return uri, self.neo4j_username, password
        scheme, user, secret, address = login.groups("")
        return scheme + address, unquote(user) or self.neo4j_username, unquote(secret) or password
