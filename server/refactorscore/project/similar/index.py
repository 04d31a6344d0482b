"""The full-text index of one repository's refactorings."""

from __future__ import annotations

import json
import math
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from refactorscore.git.commits import Commit
from refactorscore.project.similar.changes import read_changes
from refactorscore.project.workspace.tasks import Progress

VERSION = 1
"""Covers the tables, the terms and how commits are cut."""

_TABLES = (
    "CREATE TABLE commits (id TEXT PRIMARY KEY, time INTEGER, message TEXT)",
    "CREATE VIRTUAL TABLE changes USING fts5(terms, commit_id UNINDEXED, path UNINDEXED, diff UNINDEXED)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(changes, row)",
    f"PRAGMA user_version = {VERSION}",
)
_COMMITS_PER_STEP = 50
_QUERY_TERMS = 300
_CANDIDATES = 100
_LEAST_SIMILARITY = 0.15


class OtherVersionError(sqlite3.DatabaseError):
    pass


@dataclass(frozen=True)
class Match:
    commit: Commit
    path: str
    similarity: float
    """From 0 to 1: the cosine of the two sets of terms, in which rare terms weigh more."""
    diff: str


class Index:
    """Raises sqlite3.DatabaseError if the file is damaged or of another version."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.isolation_level = None
        # A schema that someone else wrote must not call functions.
        database.execute("PRAGMA trusted_schema = OFF")
        with self._transaction():
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version not in (0, VERSION):
                raise OtherVersionError
            for statement in () if version else _TABLES:
                database.execute(statement)

    def update(self, repository: Path, commits: Sequence[Commit], progress: Progress) -> None:
        """Makes it hold exactly these commits. An interrupted update keeps the steps that it finished."""
        known = {commit for (commit,) in self._database.execute("SELECT id FROM commits")}
        if gone := known - {commit.id for commit in commits}:
            with self._transaction():
                for table, column in (("commits", "id"), ("changes", "commit_id")):
                    statement = f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
                    self._database.execute(statement, [json.dumps([*gone])])
        missing = [commit for commit in commits if commit.id not in known]
        for done in range(0, len(missing), _COMMITS_PER_STEP):
            progress("Indexing refactorings", done, len(missing))
            self._add(repository, missing[done : done + _COMMITS_PER_STEP])

    def _add(self, repository: Path, commits: Sequence[Commit]) -> None:
        changes = list(read_changes(repository, commits))
        with self._transaction():
            # Another process may have added some of them in the meantime.
            insert = "INSERT OR IGNORE INTO commits VALUES (?, ?, ?)"
            new = {
                c.id for c in commits if self._database.execute(insert, (c.id, c.time, c.message)).rowcount
            }
            rows = ((" ".join(c.terms), c.commit.id, c.path, c.diff) for c in changes if c.commit.id in new)
            self._database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", rows)

    def closest(self, terms: set[str], most: int) -> list[Match]:
        """The best change of each commit, closest first."""
        counts = self._counts(terms)
        if not counts:
            return []
        rarest = sorted(counts, key=lambda term: (counts[term], term))[:_QUERY_TERMS]
        candidates = self._database.execute(
            "SELECT terms, id, time, message, path, diff FROM changes JOIN commits ON id = commit_id "
            "WHERE changes MATCH ? ORDER BY rank LIMIT ?",
            (" OR ".join(rarest), _CANDIDATES),
        ).fetchall()
        counts |= self._counts({term for row in candidates for term in row[0].split()} - terms)
        (total,) = self._database.execute("SELECT count(*) FROM changes").fetchone()

        def weight(some: Iterable[str]) -> float:
            return math.fsum(math.log(1 + total / counts.get(term, 1)) for term in some)

        matches = []
        for text, commit, time, message, path, diff in candidates:
            theirs = set(text.split())
            similarity = weight(terms & theirs) / math.sqrt(weight(terms) * weight(theirs))
            if similarity >= _LEAST_SIMILARITY:
                matches.append(Match(Commit(commit, time, message), path, similarity, diff))
        best: dict[str, Match] = {}
        for match in sorted(matches, key=lambda match: (-match.similarity, -match.commit.time, match.path)):
            best.setdefault(match.commit.id, match)
        return list(best.values())[:most]

    def _counts(self, terms: Collection[str]) -> dict[str, int]:
        """How many changes hold each term."""
        query = "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary WHERE term = value"
        return dict(self._database.execute(query, [json.dumps([*terms])]))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield
