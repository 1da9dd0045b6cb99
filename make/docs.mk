# `make test-docs/stats` runs the shell commands of docs/stats.md, and `make test-docs/README` those of the README.
PAGES := $(wildcard README.md docs/*.md)
PAGE_TARGETS := $(patsubst %.md,test-docs/%,$(notdir $(shell grep -l '^```sh$$' $(PAGES))))
CHECKS += $(PAGE_TARGETS)

.PHONY: $(PAGE_TARGETS)
$(PAGE_TARGETS): test-docs/%: $(BUILD)/vsmsim recorder
	$(TEST_ENV) tests/docs/run-page $(filter $*.md docs/$*.md,$(PAGES))
