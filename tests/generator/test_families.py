import importlib
import inspect
import pkgutil

from imagine_training.data.furniture import FAMILIES, families


def test_every_public_function_among_the_families_is_listed_once():
    modules = [
        importlib.import_module(f"{families.__name__}.{m.name}") for m in pkgutil.iter_modules(families.__path__)
    ]
    written = [
        name
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    ]
    assert sorted(written) == sorted(FAMILIES)
