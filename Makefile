PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements/pins.txt
PINNED := pyproject.toml requirements/pins.txt

.PHONY: demo test lint pins

demo: .venv/.installed
	@mkdir -p out
	$(BIN)/imagine assemble examples/chair/parts --image examples/chair/picture.png -o out/assembly.glb

test: .venv/.installed-dev tests/io/node_modules
	$(BIN)/pytest $(PYTEST_ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to the dependencies. Pins stay as they are; delete a line first to move it to the newest version.
# soupsieve is left free, because its newest release refuses the Python 3.11.2 of Debian 12.
pins:
	rm -rf out/pins && $(PYTHON) -m venv out/pins
	out/pins/bin/pip install --quiet --constraint requirements/pins.txt ".[train,dev]"
	out/pins/bin/pip freeze --exclude imagine-assembly --exclude torch --exclude soupsieve | grep -v -e '^nvidia-' -e '^cuda-' > out/pins/txt
	grep '^torch==' requirements/pins.txt | sort --ignore-case - out/pins/txt --output requirements/pins.txt
	out/pins/bin/pip install --quiet uv
	out/pins/bin/uv pip compile --quiet --no-header --no-annotate --python-version 3.11.5 --python-platform x86_64-manylinux_2_34 \
		pyproject.toml requirements/gpu.in --extra step --no-emit-package onnxruntime \
		--constraint requirements/pins.txt --output-file requirements/gpu.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: $(PINNED) | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: $(PINNED) | $(BIN)/pip
	$(INSTALL) --editable ".[train,dev]"
	@touch $@ .venv/.installed

# The Khronos validator. Without Node.js the tests that need it are skipped.
tests/io/node_modules: tests/io/package.json
	if command -v npm >/dev/null; then npm install --silent --no-package-lock --prefix tests/io && touch $@; fi
