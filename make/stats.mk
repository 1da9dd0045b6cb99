.PHONY: bench-stats golden test-golden replay-traces
$(BUILD)/bench-stats: $(BUILD)/release/scripts/bench-stats.c.o $(BUILD)/release/libvsmsim.a
	$(LINK)

bench-stats: $(BUILD)/bench-stats $(BUILD)/vsmsim
	scripts/bench-stats $(BUILD)

# traces/golden holds the stats of every trace in traces/. `make golden` renews those that no longer match.
GOLDEN := traces/golden
REPLAYED := $(patsubst traces/%.jsonl,$(BUILD)/golden/%.stats.jsonl.zst,$(wildcard traces/*.jsonl))
GOLDEN_LEFT_OVER = $(filter-out $(REPLAYED:$(BUILD)/golden/%=$(1)/%),$(wildcard $(1)/*))

$(BUILD)/golden/%.stats.jsonl.zst: traces/%.jsonl $(BUILD)/vsmsim
	mkdir -p $(@D)
	$(TEST_ENV) $(BUILD)/vsmsim run $< --hash-depth -o $@ > /dev/null

replay-traces: $(REPLAYED)
	rm -f $(call GOLDEN_LEFT_OVER,$(BUILD)/golden)

CHECKS += test-golden
test-golden: replay-traces
	$(BUILD)/vsmsim diff $(GOLDEN) $(BUILD)/golden || { echo 'If the change is meant, run `make golden`.'; exit 1; }

golden: replay-traces
	mkdir -p $(GOLDEN)
	rm -f $(call GOLDEN_LEFT_OVER,$(GOLDEN))
	for new in $(REPLAYED); do old=$(GOLDEN)/$${new##*/}; \
	    $(BUILD)/vsmsim diff $$old $$new 2> /dev/null || cp -v $$new $$old || exit; \
	done
