# Each tests/**/test_*.c is one cmocka program, built under ASan and UBSan and run from the repository's root.
# `make test-base/maths` runs tests/base/test_maths.c alone.
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
TEST_SUPPORT := $(patsubst %,$(BUILD)/checked/%.o,$(wildcard tests/support/*.c))
TEST_TARGETS := $(addprefix test-,$(subst /test_,/,$(TEST_SOURCES:tests/%.c=%)))
TEST_LIBS := -lcmocka -lembree3
TEST_ENV := PYTHON=$(PYTHON) VSMSIM=$(abspath $(BUILD)/vsmsim) XDG_CACHE_HOME=$(abspath $(BUILD)/cache)

$(BUILD)/checked/tests/%.test: $(BUILD)/checked/tests/%.c.o $(TEST_SUPPORT) $(BUILD)/checked/libvsmsim.a
	$(CC) $(SANITIZE) $^ $(LIBS) $(TEST_LIBS) -o $@

.PHONY: test $(TEST_TARGETS)
test: $(TEST_TARGETS)

.SECONDEXPANSION:
$(TEST_TARGETS): test-%: $(BUILD)/checked/tests/$$(*D)/test_$$(*F).test $(BUILD)/vsmsim
	$(TEST_ENV) $<
