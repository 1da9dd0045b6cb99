# `make verify-random SEEDS=1:1000` verifies two random traces for each seed; those that fail are kept in build/failed.
SEEDS ?= 1:200

.PHONY: verify-random
verify-random:
	VSMSIM_SEEDS=$(SEEDS) $(MAKE) test-vsm/random_traces

# This test plants faults by standing between the stages and their dispatches.
$(BUILD)/checked/tests/vsm/test_verifier.test: TEST_LIBS += -Wl,--wrap=pass_each_item
