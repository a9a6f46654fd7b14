"""Certificates as files, and their replay through the independent checker."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from exactcbn import files
from exactcbn.algebra.symbolic import text
from exactcbn.api.model import Model
from exactcbn.counterexamples import checker
from exactcbn.display import Displayed
from exactcbn.errors import InputError, located


class NotFound(Exception):
    """A search found no counterexample. If it was `exhaustive`, there is none."""

    def __init__(self, reason: str, exhaustive: bool = False) -> None:
        super().__init__(reason)
        self.exhaustive = exhaustive


@dataclass(frozen=True)
class Finding:
    """What a search found, before it is written down."""

    case: dict[str, Any]
    facts: Mapping[str, Any]
    twin: Model | None = None


@dataclass(frozen=True)
class Certificate(Displayed):
    _data: dict[str, Any]

    @property
    def name(self) -> str:
        return self._data["name"]

    @property
    def models(self) -> list[Model]:
        return list(map(Model.from_toml, self._data["models"]))

    def to_json(self) -> dict[str, Any]:
        return deepcopy(self._data)

    def save(self, path: files.PathLike) -> Path:
        return files.write(path, json.dumps(self._data, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: files.PathLike) -> "Certificate":
        """Read without checking; `replay` does that."""
        with located(path):
            source = files.decode(files.read_bytes(path))
            try:
                return cls(json.loads(source))
            except (ValueError, RecursionError) as error:
                raise InputError(f"this is not a certificate, since it is not JSON: {error}") from None


@dataclass(frozen=True)
class Replay:
    valid: bool
    failed: str | None = None
    """The first claim that does not hold."""

    def __bool__(self) -> bool:
        return self.valid

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def written(name: str, models: Sequence[Model], delta: Fraction | None, finding: Finding) -> Certificate:
    texts = [model.to_toml() for model in models]
    return Certificate(
        {"format": checker.FORMAT, "version": checker.VERSION, "name": name}
        | ({} if delta is None else {"delta": text(delta)})
        | {
            "case": json.loads(json.dumps(finding.case, default=_plain)),
            "facts": {key: text(value) for key, value in finding.facts.items()},
            "models": texts,
            "digest": checker.digest(texts),
        }
    )


def _plain(value: Any) -> Any:
    return value.to_json() if hasattr(value, "to_json") else text(value)


def replay(source: Certificate | files.PathLike) -> Replay:
    """Recompute every claim of a certificate, or of the file that holds one."""
    certificate = source if isinstance(source, Certificate) else Certificate.load(source)
    try:
        checker.check(certificate._data)
    except checker.Failure as failure:
        return Replay(False, str(failure))
    except checker.NotACertificate as error:
        raise InputError(str(error) if certificate is source else f"{source}: {error}") from None
    return Replay(True)
