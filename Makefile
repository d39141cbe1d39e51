PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test quick lint docs benchmark shipped

run: $(VENV)/run.installed  ## install, and run the laptop study
	$(BIN)/hawkes-study run

test: $(VENV)/test.installed
	$(BIN)/pytest --numprocesses 2 --dist worksteal

quick: $(VENV)/test.installed  ## the tests that are not marked slow
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m 'not slow'

# mypy and import-linter cannot follow the mapping from folders to packages, so they read the wheel.
lint: $(VENV)/lint.installed wheel
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/wheel && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml -p hawkes_study
	cd build/wheel && $(abspath $(BIN))/lint-imports --no-cache --no-logo ../../pyproject.toml

docs: $(VENV)/docs.installed  ## the manual as a site: open build/docs/index.html
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs build/docs

.PHONY: wheel
wheel: $(VENV)/run.installed
	rm -rf build/lib build/bdist.* build/wheel dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/python -m zipfile --extract dist/*.whl build/wheel

benchmark: $(VENV)/test.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement benchmarks/peers.txt
	$(BIN)/python -m benchmarks

SHIPPED = table1 figure4 figure4_eta0 initial_values sample_size ibm variants classical misspecified \
	power coverage coarse_clock two_scales wrong_scales
shipped: $(VENV)/run.installed  ## remake results/shipped
	rm -rf results/shipped
	for study in $(SHIPPED); do \
		$(BIN)/hawkes-study run study=$$study output=results/shipped/$$study || exit; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.$(if $(filter run,$*),,[$*])'
	touch $@
