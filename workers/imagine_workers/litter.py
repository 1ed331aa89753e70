"""Removing files that nothing refers to any more."""

from contextlib import suppress

from imagine_workers.errors import Unavailable
from imagine_workers.queues.base import Queue, Transaction
from imagine_workers.records import Litter
from imagine_workers.storage import Storage

BATCH = 100


class Swept(Unavailable):
    """A folder was to be kept, but its time had run out."""


class Sweeper:
    def __init__(self, queue: Queue, storage: Storage, delay: float) -> None:
        self._queue, self._storage, self._delay = queue, storage, delay

    def note(self, transaction: Transaction, folder: str, in_use: bool = True, longer: float = 0) -> None:
        """Have `folder` removed; if it may be `in_use` by a reader or a writer, after the delay and `longer` yet."""
        litter = Litter(id=folder, due_at=transaction.view.now() + (self._delay + longer if in_use else 0))
        transaction.put(litter, replacing=transaction.view.get(Litter, folder))

    def keep(self, transaction: Transaction, folder: str) -> None:
        """Take a note back, because a record now refers to the folder."""
        litter = transaction.view.get(Litter, folder)
        if litter is None or litter.taken:
            raise Swept("storage_unavailable", "The file store took too long to accept the files. Try again.")
        transaction.delete(litter)

    def hasten(self, folder: str) -> None:
        """Remove a noted folder at once if the store is up. The note stays, for anything that is written later."""
        with suppress(Unavailable):
            self._storage.remove(folder)

    def sweep(self) -> int:
        """Remove some folders that are due, and say how many."""

        def take(transaction: Transaction) -> list[Litter]:
            # Pushing them back keeps other sweepers away, and brings them round again if this one dies.
            now = transaction.view.now()
            due = transaction.view.records(Litter, "litter", BATCH, below=now)
            taken = [litter.but(taken=True, due_at=now + self._delay) for litter in due]
            for old, new in zip(due, taken, strict=True):
                transaction.put(new, replacing=old)
            return taken

        def forget(transaction: Transaction) -> None:
            for litter in taken:
                if transaction.view.get(Litter, litter.id) == litter:
                    transaction.delete(litter)

        if taken := self._queue.transact(take):
            for litter in taken:
                self._storage.remove(litter.id)
            self._queue.transact(forget)
        return len(taken)
