# `make generated` renews the files that follow from the tables of settings and counters.
FROM_TABLES := docs/settings.md docs/counters.md schemas/stats.schema.json

.PHONY: generated test-generated bench-stats golden test-golden replay-traces
$(BUILD)/generate $(BUILD)/bench-stats: $(BUILD)/%: $(BUILD)/release/scripts/%.c.o $(BUILD)/release/libvsmsim.a
	$(CC) $(LDFLAGS) $^ $(LIBS) -o $@

generated: $(BUILD)/generate
	for file in $(FROM_TABLES); do $< $$file > $<.out && cp $<.out $$file || exit; done

test: test-generated
test-generated: $(BUILD)/generate
	@for file in $(FROM_TABLES); do $< $$file | diff -u $$file - || { echo 'Run `make generated`.'; exit 1; }; done

bench-stats: $(BUILD)/bench-stats $(BUILD)/vsmsim
	scripts/bench-stats $(BUILD)

# traces/golden holds the stats of every trace in traces/. `make golden` renews those that no longer match.
GOLDEN := traces/golden
REPLAYED := $(patsubst traces/%.jsonl,$(BUILD)/golden/%.stats.jsonl.zst,$(wildcard traces/*.jsonl))
GOLDEN_LEFT_OVER = $(filter-out $(REPLAYED:$(BUILD)/golden/%=$(1)/%),$(wildcard $(1)/*))

$(BUILD)/golden/%.stats.jsonl.zst: traces/%.jsonl $(BUILD)/vsmsim
	@mkdir -p $(@D)
	@$(TEST_ENV) $(BUILD)/vsmsim run $< --hash-depth -o $@ > /dev/null

replay-traces: $(REPLAYED)
	@rm -f $(call GOLDEN_LEFT_OVER,$(BUILD)/golden)

test: test-golden
test-golden: replay-traces
	@$(BUILD)/vsmsim diff $(GOLDEN) $(BUILD)/golden || { echo 'If the change is meant, run `make golden`.'; exit 1; }

golden: replay-traces
	@mkdir -p $(GOLDEN)
	@rm -f $(call GOLDEN_LEFT_OVER,$(GOLDEN))
	@for new in $(REPLAYED); do old=$(GOLDEN)/$${new##*/}; \
	    $(BUILD)/vsmsim diff $$old $$new 2> /dev/null || cp -v $$new $$old || exit; \
	done
