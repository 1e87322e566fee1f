# Every target sets up what is missing first. docs/contributing.md describes them.

BIN := .venv/bin
JOBS ?= 2
PYTEST := $(BIN)/pytest -n $(JOBS) --dist worksteal $(PYTEST_FLAGS)
# Each folder of tests/ is a part of test-full.
FULL_PARTS := $(addprefix test-full-,$(filter-out __%,$(notdir $(patsubst %/,%,$(wildcard tests/*/)))))

.PHONY: help setup demo lint lint-python lint-package lint-c format test test-full $(FULL_PARTS) \
        benchmark figures clean
.NOTPARALLEL:

help:
	@echo "make demo       boot the SoC in Verilator, then make a key, sign and verify on it"
	@echo "make setup      install the tools and the Python packages"
	@echo "make test       lint, type-check and test"
	@echo "make test-full  the slow checks too; alone: $(FULL_PARTS)"
	@echo "make benchmark  compare cycle counts with the committed ones"
	@echo "make figures    measure the manual's figures again; some only: PARTS=..."
	@echo "make format     format the Python and the C"

setup:
	@sh scripts/setup.sh

demo: setup
	@$(BIN)/litepqc demo

lint: lint-python lint-package lint-c

lint-python: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check

lint-package: setup
	$(BIN)/python scripts/lint_package.py

lint-c: setup
	$(BIN)/python scripts/lint_c.py

format: setup
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	git ls-files -z '*.[ch]' '*.cc' '*.cpp' | xargs -0 clang-format -i

test: lint
	$(PYTEST) -m "not slow"

test-full: test $(FULL_PARTS)

# pytest's status 5 means that the part has no slow tests.
$(FULL_PARTS): test-full-%: setup
	$(PYTEST) -m slow tests/$* || [ $$? = 5 ]

benchmark: setup
	$(BIN)/python -m litepqc.bench.gate

figures: setup
	$(BIN)/python -m litepqc.figures $(PARTS)

clean:
	rm -rf build .hypothesis .mypy_cache .pytest_cache .ruff_cache
