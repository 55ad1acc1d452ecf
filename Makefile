# Each target first installs what it needs into .venv.
BIN := .venv/bin

.PHONY: demo test test-libraries lint

demo: .venv/installed
	$(BIN)/vmtune demo

# Idle threads of NumPy's would take time from the other worker.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2

# It compares with Ultralytics, boxmot and others, which need PyTorch, in an environment of their own.
test-libraries: .venv-libraries/installed
	.venv-libraries/bin/pytest -n 2 tests/libraries

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed

$(BIN)/python:
	python3 -m venv .venv

.venv-libraries/installed: pyproject.toml
	python3 -m venv .venv-libraries
	.venv-libraries/bin/python -m pip install --quiet --editable ".[onnx]" --group libraries
	.venv-libraries/bin/python -m pip install --quiet --no-deps --ignore-requires-python --group libraries-alone
	touch $@
