"""Answers saved as they come, one JSON line each, so that a run can resume without asking again."""

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from exactcbn.agents.protocol import Answer, Question, read_policy
from exactcbn.algebra.symbolic import text
from exactcbn.errors import InputError, notices
from exactcbn.files import PathLike
from exactcbn.journal import Journal

FORMAT, VERSION = "exactcbn-transcript", 1


def fingerprint(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True, default=text).encode()).hexdigest()


class Transcript:
    """`task` must be the same to resume. `agent` may differ, since a command can change to mend a crash."""

    def __init__(self, path: PathLike, task: str, agent: str, decisions: Sequence[str]) -> None:
        self.journal = Journal(path, {"format": FORMAT, "version": VERSION, "task": task, "agent": agent})
        self._saved: dict[str, deque[Answer]] = defaultdict(deque)

        def accept(header: dict[str, Any]) -> None:
            if header.get("task") != task:
                raise InputError("this transcript is of another task or another built-in oracle; name a new file")
            if header.get("agent") != agent:
                notices.warning("%s holds the answers of %r, and they are reused", path, header.get("agent"))

        def take(record: dict[str, Any]) -> None:
            self._saved[fingerprint(record.get("question"))].append(read_policy(record.get("policy"), decisions))

        self.journal.open(accept, take)

    def recall(self, question: Question) -> Answer | None:
        answers = self._saved.get(fingerprint(json.loads(question.line))) if self._saved else None
        return answers.popleft() if answers else None

    def keep(self, question: Question, answer: Answer) -> None:
        policy = json.dumps({decision: text(share) for decision, share in answer.items()})
        self.journal.append(f'{{"question": {question.line}, "policy": {policy}}}')
