PYTHON ?= python3
export PYTHON

BIN := .venv/bin
JARS := .local/jars/.complete

.PHONY: install servers up down

install: .venv/.installed ## Create .venv with the newsfold command

up: install servers ## Start Kafka on 127.0.0.1:19092 and Redis on 127.0.0.1:16379, and leave them running
	@$(BIN)/python -m dev.running up

down: install ## Stop them
	@$(BIN)/python -m dev.running down

servers:
	@dev/need.sh java redis $(if $(wildcard $(JARS)),,maven)
	@$(MAKE) -s $(JARS)

$(JARS): dev/pom.xml
	@echo "Fetching Kafka's jars with Maven"
	@rm -rf $(@D)
	@mvn -B -q -f $< dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/$(@D)"
	@touch $@

.venv/.installed:
	@touch $@
