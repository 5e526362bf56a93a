"""What agents have stored, in SQLite. Sentences are kept as `.clp` text, and messages as KQML."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from os import PathLike
from pathlib import Path

from courteous.acl import Message, read_message, write_message
from courteous.agent.knowledge import Change, Home
from courteous.agent.layers import Entry, Fact
from courteous.agent.policy import RefusedError
from courteous.agent.proposals import Conversation, Proposal
from courteous.compiler.errors import CourteousError, EngineError, InputError
from courteous.compiler.limits import MAX_NESTING
from courteous.compiler.source import Place, Source
from courteous.compiler.syntax.clp_reader import StatementParser
from courteous.compiler.syntax.clp_writer import write_statement
from courteous.compiler.syntax.tree import Literal, Rule, Statement
from courteous.compiler.syntax.walk import find

_log = logging.getLogger(__name__)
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
CREATE TABLE held (number INTEGER PRIMARY KEY, owner TEXT NOT NULL, encoding TEXT NOT NULL, message TEXT NOT NULL);
CREATE INDEX held_by_owner ON held (owner);
CREATE TABLE proposals (
    owner TEXT, ontology TEXT, conversation TEXT, terms TEXT NOT NULL, encoding TEXT NOT NULL, message TEXT NOT NULL,
    PRIMARY KEY (owner, ontology, conversation)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Store:
    """A write is on the disk when it returns. Only one process can have the file open."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._name = str(path)
        self._unsaved: list[tuple[str, str, str]] = []
        file = Path(path).absolute()  # to SQLite, "" and ":memory:" are databases that vanish
        try:
            if not file.exists():
                file.touch(0o600)  # it holds senders' private facts
            self._database = sqlite3.connect(file, timeout=1)
        except (sqlite3.Error, OSError) as error:
            raise InputError(f"cannot open this database: {error}", Place(self._name)) from None
        try:
            self._prepare()
        except (sqlite3.Error, InputError) as error:
            self._database.close()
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
        run("PRAGMA synchronous = EXTRA")  # FULL is not durable where SQLite cannot use its write-ahead log
        run("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
        self._database.executescript(_SCHEMA if is_new else "BEGIN EXCLUSIVE; COMMIT;")

    def close(self) -> None:
        self.save_held()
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
                    self._check_readable([row[-1] for row in (*rows, *statements) if len(row[-1]) > MAX_NESTING])
                    database.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", rows)
                    database.executemany("INSERT OR IGNORE INTO statements VALUES (?, ?, ?, ?, ?)", statements)
                else:
                    self._delete("facts", "ontology, layer, owner, fact", rows)
                    self._delete("statements", "ontology, layer, owner, author, statement", statements)

    def _check_readable(self, texts: Sequence[str]) -> None:
        """A computed value can be nested deeper than any text may be, and would keep the server from starting."""
        try:
            self._read(texts)
        except CourteousError as error:
            raise RefusedError(f"this cannot be stored: {error.message}") from None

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
            row = number, owner, *_packed(message)
            database.execute("INSERT INTO subscriptions VALUES (?, ?, ?, ?)", row)

    def remove_subscriptions(self, numbers: Sequence[int]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM subscriptions WHERE number = ?", [(number,) for number in numbers])

    def subscriptions(self) -> list[tuple[int, str, Message]]:
        rows = self._database.execute("SELECT * FROM subscriptions ORDER BY number")
        return [(number, owner, _unpacked(encoding, text)) for number, owner, encoding, text in rows]

    def add_proposal(self, conversation: Conversation, proposal: Proposal) -> None:
        with self._transaction() as database:
            row = *conversation, proposal.terms, *_packed(proposal.call)
            database.execute("INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?)", row)

    def remove_proposal(self, conversation: Conversation) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM proposals WHERE (owner, ontology, conversation) = (?, ?, ?)", conversation)

    def proposals(self) -> list[tuple[Conversation, Proposal]]:
        rows = self._database.execute("SELECT * FROM proposals ORDER BY rowid")
        return [(row[:3], Proposal(_unpacked(*row[4:]), row[3])) for row in rows]

    def hold(self, owner: str, message: Message) -> None:
        """It is on the disk after `save_held`."""
        self._unsaved.append((owner, *_packed(message)))

    def save_held(self) -> None:
        rows, self._unsaved = self._unsaved, []
        if rows:
            self._write_held("INSERT INTO held VALUES (NULL, ?, ?, ?)", rows)

    def release(self, owner: str) -> None:
        self.save_held()
        self._write_held("DELETE FROM held WHERE owner = ?", [(owner,)])

    def _write_held(self, statement: str, rows: Sequence[tuple[str, ...]]) -> None:
        """Held messages are in memory too, so a full disk need not keep them from their owner."""
        try:
            with self._database:
                self._database.executemany(statement, rows)
        except sqlite3.Error as error:
            _log.error("the messages for absent agents cannot be written to the database: %s", error)

    def held(self) -> list[tuple[str, Message]]:
        rows = self._database.execute("SELECT owner, encoding, message FROM held ORDER BY number")
        return [(owner, _unpacked(encoding, text)) for owner, encoding, text in rows]


def _packed(message: Message) -> tuple[str, str]:
    return message.encoding, write_message(message, "kqml")


def _unpacked(encoding: str, text: str) -> Message:
    return read_message(text)._replace(encoding=encoding)
