"""The queue that needs nothing else: one SQLite file, shared by the processes of one machine."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from threading import Condition, Event, Lock

from imagine_workers.queues.base import Consumer, Queue, T, Transaction, View, outages

POLL_SECONDS = 0.2  # only for jobs from another process: those from this one wake a worker at once

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS entries (name TEXT, score REAL, id TEXT, PRIMARY KEY (name, score, id)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value REAL NOT NULL);
"""


class _Connection(View):
    def __init__(self, path: Path) -> None:
        self.lock = Lock()
        self.db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.db.executescript(SCHEMA)

    def now(self) -> float:
        return time.time()

    def body(self, key: str) -> str | None:
        rows = self.db.execute("SELECT body FROM records WHERE key = ?", (key,)).fetchall()
        return rows[0][0] if rows else None

    def count(self, index: str, above: float = -inf) -> int:
        query = "SELECT count(*) FROM entries WHERE name = ? AND score > ?"
        return self.db.execute(query, (index, above)).fetchall()[0][0]

    def scan(self, index: str, limit: int, below: float = inf, descending: bool = False) -> list[tuple[str, float]]:
        order = "DESC" if descending else "ASC"
        query = f"SELECT id, score FROM entries WHERE name = ? AND score < ? ORDER BY score {order} LIMIT ?"
        return self.db.execute(query, (index, below, limit)).fetchall()

    def counters(self) -> dict[str, float]:
        return dict(self.db.execute("SELECT name, value FROM counters"))

    def write(self, transaction: Transaction) -> None:
        for old, new in transaction.changes:
            if old:
                self.db.execute("DELETE FROM records WHERE key = ?", (old.key(old.id),))
                entries = [(*entry, old.id) for entry in old.indexes().items()]
                self.db.executemany("DELETE FROM entries WHERE name = ? AND score = ? AND id = ?", entries)
            if new:
                self.db.execute("INSERT INTO records VALUES (?, ?)", (new.key(new.id), new.model_dump_json()))
                entries = [(*entry, new.id) for entry in new.indexes().items()]
                self.db.executemany("INSERT INTO entries VALUES (?, ?, ?)", entries)
        self.db.executemany(
            "INSERT INTO counters VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value",
            transaction.increments.items(),
        )


class SqliteQueue(Queue):
    def __init__(self, path: Path) -> None:
        with outages(sqlite3.Error, OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            # Two connections, so that a status poll never waits for a commit to reach the disk.
            self._writer, self._reader = _Connection(path), _Connection(path)
        self._committed = Condition()
        self._listeners: list[Callable[[str], None]] = []

    @contextmanager
    def view(self) -> Iterator[View]:
        with outages(sqlite3.OperationalError), self._reader.lock:
            yield self._reader

    def transact(self, change: Callable[[Transaction], T]) -> T:
        transaction = Transaction(self._writer)
        with outages(sqlite3.OperationalError), self._writer.lock, self._writer.db as db:
            db.execute("BEGIN IMMEDIATE")
            answer = change(transaction)
            self._writer.write(transaction)
        with self._committed:
            self._committed.notify_all()
        for job_id in transaction.ended_jobs():
            for listener in self._listeners:
                listener(job_id)
        return answer

    def consume(self, consumer: Consumer) -> None:
        while lanes := consumer.lanes():
            with self._committed:
                with self.view() as view:
                    oldest = [id for lane in lanes for id, _ in view.scan(f"queued:{lane}", 1)]
                if not oldest:
                    self._committed.wait(POLL_SECONDS)
                    continue
            consumer.work(oldest[0])

    def listen(self, on_end: Callable[[str], None], stop: Event) -> None:
        self._listeners.append(on_end)
        stop.wait()
        self._listeners.remove(on_end)
