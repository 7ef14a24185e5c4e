ifeq ($(OS),Windows_NT)
$(error On Windows, run diet2vec in WSL)
endif

# The first Python on the path that gensim supports.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c '$(SUPPORTED)' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run ui test lint setup

run: $(INSTALLED)
	@$(BIN)/diet2vec run
	@echo
	@$(BIN)/diet2vec report
	@echo "To type these commands, first run: source $(BIN)/activate"

ui: $(INSTALLED)
	@$(BIN)/diet2vec ui

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: $(INSTALLED)

# --prefer-binary, since the newest cryptography has no wheel for an Intel Mac.
$(INSTALLED): pyproject.toml
	@test -n "$(PYTHON)" || { echo "diet2vec needs Python 3.11, 3.12 or 3.13."; exit 1; }
	@echo "Installing into .venv; this takes a minute or two, once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --prefer-binary --editable '.[all,dev]'
	@touch $@
