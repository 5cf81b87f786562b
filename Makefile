# Each target installs what it needs into $(VENV). Pass options with ARGS, as in
#   make test ARGS="-m slow"

VENV ?= .venv
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$name && break; done)
INSTALL = $(VENV)/bin/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-sqlglot-c test-lowest test-dbt lint docs bench

demo: $(VENV)/.incdb
	@$(VENV)/bin/python examples/demo.py $(ARGS)

test: $(VENV)/.test
	$(VENV)/bin/python -m pytest -n auto $(ARGS)

# This puts one package in front of those that are installed.
test-sqlglot-c: $(VENV)/.test
	$(INSTALL) --upgrade --target $(VENV)/sqlglot-c 'sqlglot[c]<31'
	PYTHONPATH=$(abspath $(VENV)/sqlglot-c) $(VENV)/bin/python -m pytest -n auto \
		tests/cfq tests/api/test_text_stays_text.py $(ARGS)

test-lowest: $(VENV)/.lowest
	$(VENV)/lowest/bin/python -m pytest -n auto $(ARGS)

# dbt and mypy need different versions of one package, so dbt has an environment of its own.
test-dbt: $(VENV)/.dbt
	$(VENV)/dbt/bin/python -m pytest --noconftest -m slow tests/project/test_dbt.py $(ARGS)

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

docs: $(VENV)/.test
	$(VENV)/bin/python tests/support/manual.py $(ARGS)

bench: $(VENV)/.bench
	$(VENV)/bin/python -m benchmarks $(ARGS)

$(VENV)/bin/pip:
	@$(or $(PYTHON),$(error incdb needs Python 3.11 or later. Name yours with PYTHON=...)) -m venv $(VENV)

$(VENV)/.incdb: pyproject.toml | $(VENV)/bin/pip
	@echo "Installing incdb into $(VENV) ..."
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml | $(VENV)/bin/pip
	$(INSTALL) --editable '.[$*]'
	@touch $@

# Each >= in pyproject.toml becomes ==. The oldest Python that it allows has wheels for them all.
$(VENV)/.lowest: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/python -m venv --clear $(VENV)/lowest
	sed -nE 's/.*"([a-z][a-z0-9-]*)(\[.*\])?>=([0-9.]+).*/\1==\3/p' $< > $(VENV)/lowest/pins.txt
	$(VENV)/lowest/bin/python -m pip install --quiet --no-compile \
		--constraint $(VENV)/lowest/pins.txt --editable '.[test]'
	@touch $@

# From 1.12 on, installing dbt-core downloads a parser from outside the package index.
$(VENV)/.dbt: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/python -m venv --clear $(VENV)/dbt
	$(VENV)/dbt/bin/python -m pip install --quiet --editable . pytest dbt-duckdb 'dbt-core<1.12'
	@touch $@

$(VENV)/.bench: benchmarks/requirements.txt $(VENV)/.incdb
	$(INSTALL) --requirement $<
	@touch $@
