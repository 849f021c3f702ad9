"""A connection to Neo4j that runs the queries in ``queries/`` by name, and translates the driver's errors."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from operator import methodcaller
from pathlib import Path
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DatabaseUnavailable, DriverError, Neo4jError

from pathlens.errors import DatabaseError, HaltedError
from pathlens.values.stored.migrations import FORMAT, migrations_from

QUERIES = Path(__file__).with_name("queries")
READ_SECONDS = 60
_SCHEMA = ("schema_key", "schema_run", "schema_source")
_BATCH = 20_000

Result = TypeVar("Result")

# The driver warns of each retry; the error that ends them says all that matters.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@cache
def query_text(name: str) -> str:
    return (QUERIES / f"{name}.cypher").read_text(encoding="utf-8")


def _first_cause(error: BaseException) -> str:
    """The driver reports a refused connection and an untrusted certificate alike, as missing routing information."""
    cause = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return _first_cause(cause) if cause and str(cause) else str(error).partition("\n")[0].rstrip(".")


def _has_stopped(error: Neo4jError) -> bool:
    return isinstance(error, DatabaseUnavailable) or "needs to be restarted" in str(error.message)


class Transaction:
    """Every query returns at most one value: a list of collected rows is far cheaper than a record for each."""

    def __init__(self, inner: neo4j.ManagedTransaction) -> None:
        self._inner = inner

    def run(self, query: str, /, **parameters: Any) -> Any:
        record = self._inner.run(query_text(query), parameters).single()
        return None if record is None else record[0]

    def run_batches(self, query: str, /, rows: Sequence[Any], **parameters: Any) -> None:
        for first in range(0, len(rows), _BATCH):
            self.run(query, rows=rows[first : first + _BATCH], **parameters)


class Graph:
    """One workspace's connection. Several ``workspace`` ids may share a database, each with its own runs."""

    def __init__(self, uri: str, username: str, password: str | None, database: str | None, workspace: str) -> None:
        self.uri, self.workspace = uri, workspace
        self._database = database
        with self._translated():
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=None if password is None else (username, password),
                connection_timeout=10,
                max_transaction_retry_time=5,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        # Reads see this connection's earlier writes on a cluster too.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def close(self) -> None:
        self._driver.close()

    def prepare(self) -> None:
        """Check the connection and migrate the graph; on first use, make our constraint and indexes."""
        with self._translated():
            self._driver.verify_connectivity()
        version = self.read("format")
        if version is None:
            with self._translated(), self._session() as session:
                for name in _SCHEMA:
                    session.execute_write(lambda inner, name: Transaction(inner).run(name), name)
            self.write(lambda transaction: None)
        else:
            for step in migrations_from(version, f"The graph at {self.uri}"):
                self.write(methodcaller("run", step.graph_query))

    def ping(self) -> None:
        """Ask once, with no retries: a database that has stopped says so at once."""
        with self._translated(), self._session() as session:
            session.run("RETURN 1").consume()

    def read(self, query: str, /, **parameters: Any) -> Any:
        work = neo4j.unit_of_work(timeout=READ_SECONDS)(lambda inner: Transaction(inner).run(query, **parameters))
        with self._translated(), self._session() as session:
            return session.execute_read(work)

    def write(self, work: Callable[[Transaction], Result]) -> Result:
        """Do ``work`` in one transaction, which may be retried. Writers take turns, so they cannot deadlock."""

        def locked(inner: neo4j.ManagedTransaction) -> Result:
            transaction = Transaction(inner)
            transaction.run("lock", format=FORMAT)
            return work(transaction)

        with self._translated(), self._session() as session:
            return session.execute_write(locked)

    def _session(self) -> neo4j.Session:
        return self._driver.session(database=self._database, bookmark_manager=self._bookmarks)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except AuthError:
            raise DatabaseError(
                f"Neo4j at {self.uri} refused the user or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except Neo4jError as error:
            kind = HaltedError if _has_stopped(error) else DatabaseError
            raise kind(f"Neo4j at {self.uri} refused a query: {error.message}") from error
        except DriverError as error:
            raise DatabaseError(
                f"Neo4j at {self.uri} cannot be reached: {_first_cause(error)}. "
                "Check NEO4J_URI, or run `pathlens db start` if the server is pathlens's own."
            ) from error
