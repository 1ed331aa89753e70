"""The error that is the operator's to fix."""


class Unavailable(Exception):
    """The queue or the store cannot do this now. Nothing is half done, and the same call may work later."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        """For logs: the cause may name hosts and paths, which `detail` keeps from clients."""
        return f"{self.detail} ({self.__cause__})" if self.__cause__ else self.detail
