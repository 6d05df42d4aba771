# Each target does all of its own set-up. `make` alone lists them.

PYTHON ?= python3
export PYTHON

BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
JARS := .local/jars/.complete

.PHONY: help install demo dashboard up down test test-extras lint bench chaos constraints servers
.NOTPARALLEL:

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

install: .venv/.installed ## Create .venv with the newsfold command

demo: servers install ## Stream the sample, or FILE=..., through a private Kafka, Redis and worker
	@exec $(BIN)/python -m dev.demo "$$FILE"

dashboard: servers install ## Open the web page on the sample
	@exec $(BIN)/python -m dev.dashboard

up: servers install ## Start Kafka on 127.0.0.1:19092 and Redis on 127.0.0.1:16379, and leave them running
	@exec $(BIN)/python -m dev.running up

down: install ## Stop them
	@exec $(BIN)/python -m dev.running down

test: servers .venv/.installed-dev ## Run the tests on real servers. ARGS=... goes to pytest
	@dev/need.sh chromium prometheus
	@dev/need_conda.sh helm helm kubernetes-helm || echo "Without Helm, the chart's tests will fail." >&2
	@exec $(BIN)/python -m pytest --numprocesses 4 --dist worksteal $(ARGS)

test-extras: servers .local/extras/.installed ## Test the benchmarks, the embedding scorer and a real llama.cpp, in an environment of their own
	@dev/need_conda.sh llama-server llama.cpp 'llama.cpp=*=cpu*' || echo "Without llama.cpp, its tests will fail." >&2
	@exec .local/extras/bin/python -m pytest -m extras $(ARGS)

lint: .venv/.installed-dev ## Check style, format, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: servers .venv/.installed-bench ## Measure speed and size on made-up articles, or on FILE=... ARGS=--help says more
	@exec $(BIN)/python -m benchmarks $${FILE:+"$$FILE"} $(ARGS)

chaos: servers .venv/.installed-dev ## Run the slow tests, and three workers through a long mix of faults. ARGS=--cluster uses a Redis Cluster
	@$(BIN)/python -m pytest -m slow
	@exec $(BIN)/python -m tests.faults.chaos $(ARGS)

constraints: .venv/.installed-dev ## Pin the versions that .venv has now
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

servers:
	@dev/need.sh java redis
	@$(MAKE) --silent --no-print-directory $(JARS)

$(JARS): dev/pom.xml
	@dev/need.sh maven
	@echo "Fetching Kafka's jars with Maven"
	@rm -rf $(@D)
	@mvn --batch-mode --quiet --file $< dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$(@D)"
	@touch $@

$(BIN)/pip:
	@dev/need.sh venv
	@$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing newsfold into .venv"
	@$(PIP_INSTALL) --editable .
	@touch $@

.local/extras/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing newsfold and PyTorch into $(@D)"
	@$(PIP_INSTALL) uv
	@$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	@$(BIN)/uv pip install --quiet --python $(@D) --constraint constraints.txt --editable '.[dev,embedding]' gguf
	@touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing newsfold and its $* extra into .venv"
	@$(PIP_INSTALL) --editable '.[$*]'
	@touch $@ .venv/.installed
