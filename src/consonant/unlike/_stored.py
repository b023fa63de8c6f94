"""Keeping what is worked out on first use out of copies and files."""

from __future__ import annotations

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class StoredFields:
    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
