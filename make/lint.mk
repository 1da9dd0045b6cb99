# `make lint` checks every file that git knows of, and `make format` rewrites them.
# `make tidy/src/base/text.c` runs clang-tidy on one file.
PYTHON ?= /usr/bin/python3
KNOWN_FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard))
scripts_for = $(shell awk 'FNR == 1 && /^\#!.*($(1))/ { print FILENAME } { nextfile }' $(KNOWN_FILES))
FORMATTED_FILES = $(filter %.c %.h %.cpp %.glsl %.comp %.vert %.frag,$(KNOWN_FILES))
SHELL_FILES = $(sort $(filter %.bash %.sh,$(KNOWN_FILES)) $(call scripts_for,bash|\/sh))
PYTHON_FILES = $(sort $(filter %.py,$(KNOWN_FILES)) $(call scripts_for,python))
TIDY_TARGETS := $(addprefix tidy/,$(sort $(shell find src tests scripts examples -name '*.c' -o -name '*.cpp')))
BLACK = $(PYTHON) -m black --quiet --line-length 120

.PHONY: format lint lint-format lint-shell lint-js lint-python lint-black lint-flake8 lint-mypy $(TIDY_TARGETS)
lint: lint-format lint-shell lint-js lint-python $(TIDY_TARGETS)

format:
	clang-format -i $(FORMATTED_FILES)
	$(BLACK) $(PYTHON_FILES)

lint-format:
	clang-format --dry-run --Werror $(FORMATTED_FILES)

lint-shell:
	shellcheck $(SHELL_FILES)

# TypeScript's checker, since Debian's ESLint is too old to parse these files.
lint-js:
	tsc --project src/report/page/jsconfig.json
	tsc --project tests/report/jsconfig.json
	! grep -nE '.{121}|innerHTML|outerHTML|insertAdjacentHTML|document\.write' $(filter %.js,$(KNOWN_FILES))

lint-python: lint-black lint-flake8 lint-mypy

lint-black:
	$(BLACK) --check --diff $(PYTHON_FILES)

lint-flake8:
	$(PYTHON) -m flake8 --max-line-length 120 --extend-ignore E203 $(PYTHON_FILES)

lint-mypy:
	$(PYTHON) -m mypy --strict --scripts-are-modules --cache-dir $(BUILD)/mypy $(filter-out tests/%,$(PYTHON_FILES))

# GENERATED is only complete once every fragment has been read.
.SECONDEXPANSION:
$(TIDY_TARGETS): tidy/%: $$(GENERATED)
	$(call say,TIDY,$*)
	clang-tidy --quiet $* -- $(if $(filter %.c,$*),$(C_FLAGS),$(CXX_FLAGS)) -Itests -Isrc/recorder \
	    -fno-caret-diagnostics
