# `make verify-random SEEDS='1 1000'` writes two random traces for each seed to build/seeds, and verifies them.
SEEDS ?= 1 200
FRAMES ?= 40

.PHONY: random-traces verify-random
random-traces: $(BUILD)/random-traces
	rm -rf $(BUILD)/seeds
	VSMSIM=$(abspath $(BUILD)/vsmsim) $< $(BUILD)/seeds $(SEEDS) $(FRAMES)

verify-random: random-traces $(BUILD)/vsmsim
	VSMSIM=$(BUILD)/vsmsim scripts/verify-traces $(BUILD)/seeds/random/*.jsonl

$(BUILD)/random-traces: $(BUILD)/checked/scripts/random-traces.c.o $(TEST_SUPPORT) $(BUILD)/checked/libvsmsim.a
	$(CC) $(SANITIZE) $^ $(LIBS) $(TEST_LIBS) -o $@

# These tests stand between a frame and its dispatches, to plant faults and to look at them.
$(patsubst %,$(BUILD)/checked/tests/vsm/test_%.test,verifier passes truth_log): TEST_LIBS += -Wl,--wrap=dispatch_record
