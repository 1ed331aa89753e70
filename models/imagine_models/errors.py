"""The one error that is the caller's to fix."""


class InputError(ValueError):
    """Input that cannot be used. `code` is stable; `detail` names the file or field at fault and what to do."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
