"""Two queues behind one interface: SQLite for one machine, Redis with RQ for many."""

from imagine_workers.queues.base import Queue
from imagine_workers.settings import Settings


def open_queue(settings: Settings) -> Queue:
    if settings.redis_url:
        from imagine_workers.queues.rq import RqQueue

        return RqQueue(settings.redis_url)
    from imagine_workers.queues.sqlite import SqliteQueue

    return SqliteQueue(settings.data_dir / "queue.sqlite3")
