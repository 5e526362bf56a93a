"""What agents have stored, in SQLite. Sentences are kept as `.clp` text, and subscriptions as their messages."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from os import PathLike

from courteous.acl import Message, read_message, write_message
from courteous.agent.knowledge import Change, Home
from courteous.agent.layers import Entry, Fact
from courteous.compiler.errors import EngineError, InputError
from courteous.compiler.source import Place, Source
from courteous.compiler.syntax.clp_reader import StatementParser
from courteous.compiler.syntax.clp_writer import write_statement
from courteous.compiler.syntax.tree import Literal, Rule, Statement
from courteous.compiler.syntax.walk import find

VERSION = 1
_APPLICATION = int.from_bytes(b"crts")
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (
    ontology TEXT, layer TEXT, owner TEXT, fact TEXT,
    PRIMARY KEY (ontology, layer, owner, fact)
) WITHOUT ROWID;
CREATE TABLE statements (
    ontology TEXT, layer TEXT, owner TEXT, author TEXT, statement TEXT,
    PRIMARY KEY (ontology, layer, owner, author, statement)
) WITHOUT ROWID;
CREATE TABLE subscriptions (
    number INTEGER PRIMARY KEY, owner TEXT NOT NULL, encoding TEXT NOT NULL, message TEXT NOT NULL
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Store:
    """A write is on the disk when it returns. Only one process can have the file open."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._name = str(path)
        try:
            self._database = sqlite3.connect(path, timeout=1)
        except sqlite3.Error as error:
            raise InputError(f"cannot open this database: {error}", Place(self._name)) from None
        try:
            self._prepare()
        except (sqlite3.Error, InputError) as error:
            self.close()
            if isinstance(error, InputError):
                raise
            hint = "another server has it open" if "locked" in str(error) else ""
            raise InputError(f"cannot open this database: {error}", Place(self._name), hint) from None

    def _prepare(self) -> None:
        run = self._database.execute
        run("PRAGMA locking_mode = EXCLUSIVE")
        [(application,)], [(version,)] = run("PRAGMA application_id"), run("PRAGMA user_version")
        is_new = not run("SELECT 1 FROM sqlite_master").fetchall()
        if not is_new and application != _APPLICATION:
            raise InputError("this database was not made by courteous", Place(self._name), "name a new file")
        if not is_new and version != VERSION:
            message = f"this database has format version {version}, and this courteous reads version {VERSION}"
            raise InputError(message, Place(self._name), "upgrade courteous")
        run("PRAGMA journal_mode = WAL")
        run("PRAGMA synchronous = FULL")
        self._database.executescript(_SCHEMA if is_new else "BEGIN EXCLUSIVE; COMMIT;")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database:
                yield self._database
        except sqlite3.Error as error:
            raise EngineError(f"nothing was changed, because the database cannot be written: {error}") from None

    def write(self, changes: Sequence[Change]) -> None:
        with self._transaction() as database:
            for home, adds, facts, entries in changes:
                rows = [(*home, write_statement(Rule((Literal(*fact),)))) for fact in facts]
                statements = [(*home, entry.owner, write_statement(entry.statement)) for entry in entries]
                if adds:
                    database.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", rows)
                    database.executemany("INSERT OR IGNORE INTO statements VALUES (?, ?, ?, ?, ?)", statements)
                else:
                    self._delete("facts", "ontology, layer, owner, fact", rows)
                    self._delete("statements", "ontology, layer, owner, author, statement", statements)

    def _delete(self, table: str, columns: str, rows: Sequence[tuple[str, ...]]) -> None:
        database = self._database
        delete = f"DELETE FROM {table} WHERE ({columns}) = ({', '.join('?' for _ in columns.split())})"
        if rows and database.executemany(delete, rows).rowcount < len(rows):  # another release spelt them otherwise
            stored, unwanted = database.execute(f"SELECT {columns} FROM {table}").fetchall(), set(rows)
            texts = map(write_statement, self._read([row[-1] for row in stored]))
            pairs = zip(stored, texts, strict=True)
            database.executemany(delete, [row for row, text in pairs if (*row[:-1], text) in unwanted])

    def changes(self) -> Iterator[Change]:
        """What rebuilds the knowledge."""
        for home, rows in groupby(self._database.execute("SELECT * FROM facts ORDER BY 1, 2, 3"), lambda row: row[:3]):
            heads = (head for rule in self._read([row[3] for row in rows]) for head in find(Literal, rule))
            facts: list[Fact] = [(head.predicate, head.args) for head in heads]
            yield Change(Home(*home), True, facts)
        statements = self._database.execute("SELECT * FROM statements ORDER BY 1, 2, 3")
        for home, rows in groupby(statements, lambda row: row[:3]):
            authors, texts = zip(*(row[3:] for row in rows), strict=True)
            yield Change(Home(*home), True, (), [*map(Entry.of, self._read(texts), authors)])

    def _read(self, texts: Sequence[str]) -> list[Statement]:
        """One by one, as a whole ruleset would let one sender's `member` replace the built-in for all."""
        parser = StatementParser(Source("\n".join(texts), self._name))
        return [parser.statement() for _ in texts]

    def add_subscription(self, number: int, owner: str, message: Message) -> None:
        with self._transaction() as database:
            row = number, owner, message.encoding, write_message(message, "kqml")
            database.execute("INSERT INTO subscriptions VALUES (?, ?, ?, ?)", row)

    def remove_subscriptions(self, numbers: Sequence[int]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM subscriptions WHERE number = ?", [(number,) for number in numbers])

    def subscriptions(self) -> list[tuple[int, str, Message]]:
        rows = self._database.execute("SELECT * FROM subscriptions ORDER BY number")
        return [
            (number, owner, read_message(text)._replace(encoding=encoding)) for number, owner, encoding, text in rows
        ]
