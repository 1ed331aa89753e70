"""The networks that the settings name, for the commands that run them in their own process."""

from imagine_models.errors import InputError
from imagine_models.runtime import Models
from imagine_workers.settings import Settings


def load_models(device: str | None = None) -> Models:
    settings = Settings.load()
    try:
        return Models.load(settings.model_dir, device or settings.device, settings.threads)
    except (RuntimeError, OSError) as error:
        raise InputError("invalid_settings", str(error)) from error
