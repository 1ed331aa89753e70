"""Every `IMAGINE_*` variable. docs/deployment.md lists them for operators."""

from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from imagine_models.errors import InputError


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not (items := [item.strip() for item in value.split(",") if item.strip()]):
        raise ValueError("must be a comma-separated list with at least one item")
    return items


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="IMAGINE_", env_ignore_empty=True, frozen=True)

    data_dir: Folder = Field(default_factory=lambda: user_data_path("imagine-assembly"))
    redis_url: str | None = Field(default=None, repr=False, pattern=r"^(rediss?|unix)://")
    storage_url: str | None = Field(default=None, repr=False)

    api_keys: CommaSeparated = Field(default=[], repr=False)
    allow_anonymous: bool = False
    allowed_hosts: CommaSeparated = []
    allowed_origins: CommaSeparated = []

    model_dir: Folder | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    tasks: str = "imagine_workers.tasks:ModelTasks"

    max_queued: PositiveInt = 2000
    max_jobs_per_key: PositiveInt = 500
    max_attempts: PositiveInt = 3
    timeout_seconds: PositiveFloat = 300
    fragments_timeout_seconds: PositiveFloat = 3600
    retention_seconds: PositiveFloat = 24 * 3600
    drain_seconds: PositiveFloat = 25  # inside the 30 s that Kubernetes allows by default
    lease_seconds: PositiveFloat = 8  # rides out a busy machine's stalls, and a lost job still runs again within 15 s
    sweep_delay_seconds: PositiveFloat = 300  # longer than any write to the store that may be under way

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @classmethod
    def load(cls) -> Self:
        """From the environment, or an `InputError` that names the variable and does not repeat its value."""
        try:
            return cls()
        except ValidationError as error:
            faults = [f"IMAGINE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()]
            raise InputError("invalid_settings", "; ".join(faults) + ".") from None
