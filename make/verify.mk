# `make verify-random SEEDS='1 1000'` writes two random traces for each seed to build/seeds, and verifies them.
SEEDS ?= 1 200

.PHONY: random-traces verify-random
random-traces: $(BUILD)/random-traces
	rm -rf $(BUILD)/seeds
	VSMSIM=$(abspath $(BUILD)/vsmsim) $< $(BUILD)/seeds $(SEEDS)

verify-random: random-traces $(BUILD)/vsmsim
	VSMSIM=$(BUILD)/vsmsim scripts/verify-traces $(BUILD)/seeds/random/*.jsonl

$(BUILD)/random-traces: $(BUILD)/checked/scripts/random-traces.c.o $(TEST_SUPPORT) $(BUILD)/checked/libvsmsim.a
	$(CC) $(SANITIZE) $^ $(LIBS) $(TEST_LIBS) -o $@

# This test plants faults by standing between the stages and their dispatches.
$(BUILD)/checked/tests/vsm/test_verifier.test: TEST_LIBS += -Wl,--wrap=pass_each_item
