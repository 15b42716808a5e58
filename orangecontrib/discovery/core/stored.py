"""Pickling that later releases can read: a public class name and a versioned state."""

from typing import Any, ClassVar

from .errors import InputError


class Stored:
    """Base of every class of ours that can end up in a saved model.

    A subclass names the public package that exports it, `class Rule(Stored, package=...)`, so
    that its module can be renamed. It is pickled as the attributes in `FIELDS`, all of them by
    default. When their meaning changes, raise `VERSION` and convert in `migrate`.
    """

    VERSION: ClassVar[int] = 1
    FIELDS: ClassVar[tuple[str, ...] | None] = None

    def __init_subclass__(cls, package: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if package is not None:
            cls.__module__ = package

    @classmethod
    def migrate(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Return the fields that an earlier `version` stored, in today's form."""
        return fields

    def __getstate__(self) -> dict[str, Any]:
        names = self.__dict__ if self.FIELDS is None else self.FIELDS
        return {"version": self.VERSION, "fields": {name: getattr(self, name) for name in names}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > self.VERSION:
            raise InputError(
                "This model was saved by a newer Orange3-Discovery. Update the add-on to open it."
            )
        self.__dict__.update(self.migrate(state["fields"], state["version"]))
