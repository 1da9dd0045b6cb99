# Each tests/**/test_*.c is one cmocka program, built under ASan and UBSan and run from the repository's root.
# `make test` runs them all, and the targets in CHECKS. `make test-base/maths` runs tests/base/test_maths.c alone.
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/checked/%.test)
TEST_SUPPORT := $(patsubst %,$(BUILD)/checked/%.o,$(wildcard tests/support/*.c))
TEST_TARGETS := $(addprefix test-,$(subst /test_,/,$(TEST_SOURCES:tests/%.c=%)))
TEST_LIBS := -lcmocka -lembree3
TEST_ENV := PYTHON=$(PYTHON) VSMSIM=$(abspath $(BUILD)/vsmsim) XDG_CACHE_HOME=$(abspath $(BUILD)/cache)

$(TEST_PROGRAMS): %.test: %.c.o $(TEST_SUPPORT) $(BUILD)/checked/libvsmsim.a
	$(call say,LINK,$@)
	$(CC) $(SANITIZE) $^ $(LIBS) $(TEST_LIBS) -o $@

.PHONY: test test-programs $(TEST_TARGETS)
test-programs: $(TEST_PROGRAMS)

# A test program that does not build fails again under its own name, and is counted there.
test:
	$(MAKE) $(ALL_CORES) all
	$(MAKE) --keep-going $(ALL_CORES) test-programs || true
	+MAKE='$(MAKE)' scripts/run-tests $(BUILD)/test-logs $(CHECKS) $(TEST_TARGETS)

.SECONDEXPANSION:
$(TEST_TARGETS): test-%: $(BUILD)/checked/tests/$$(*D)/test_$$(*F).test $(BUILD)/vsmsim
	$(TEST_ENV) $<
