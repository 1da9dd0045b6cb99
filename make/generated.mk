# `make generated` renews the files that follow from the tables of commands, settings and counters.
FROM_TABLES := docs/commands.md docs/settings.md docs/counters.md schemas/stats.schema.json

.PHONY: generated test-generated
$(BUILD)/generate: $(patsubst %,$(BUILD)/release/%.o,$(wildcard scripts/generate/*.c)) $(BUILD)/release/libvsmsim.a
	$(LINK)

generated: $(BUILD)/generate
	for file in $(FROM_TABLES); do $< $$file > $<.out && cp $<.out $$file || exit; done

CHECKS += test-generated
test-generated: $(BUILD)/generate
	for file in $(FROM_TABLES); do $< $$file | diff -u $$file - || { echo 'Run `make generated`.'; exit 1; }; done
