"""Jobs, their storage, the queues and the runner."""
