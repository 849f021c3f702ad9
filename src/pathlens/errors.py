"""The errors that pathlens raises on purpose. Their messages are written for the user."""

from collections.abc import Iterable

_LONGEST = 200


class PathlensError(Exception):
    """The root of every error that pathlens expects."""


class InputError(PathlensError):
    """A file, table or option cannot be used as given."""


class NotFoundError(PathlensError):
    """No run, source, class or node has that name, or several do."""


class DamagedError(PathlensError):
    """A stored file is not as it was written."""

    def __init__(self, path: object, why: str) -> None:
        super().__init__(f"{path} is damaged ({why}). Restore it, or delete what it belongs to.")


class DatabaseError(PathlensError):
    """Neo4j could not be fetched, started or reached, or it refused a query."""


class HaltedError(DatabaseError):
    """Neo4j runs, but refuses everything because its database has stopped, as after a full disk."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Name the first few items in a message, and count the rest."""
    names = [str(item) for item in items]
    shown = [name if len(name) <= _LONGEST else f"{name[:_LONGEST]}..." for name in names[:most]]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return (", ".join(shown) + rest) or "none"
