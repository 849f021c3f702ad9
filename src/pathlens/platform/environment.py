"""What environment variables set."""

from pathlib import Path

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
    neo4j_uri: str | None = Field(default=None, validation_alias="NEO4J_URI")
    neo4j_username: str = Field(default="neo4j", validation_alias="NEO4J_USERNAME")
    neo4j_password: SecretStr | None = Field(default=None, validation_alias="NEO4J_PASSWORD")
    neo4j_database: str | None = Field(default=None, validation_alias="NEO4J_DATABASE")
