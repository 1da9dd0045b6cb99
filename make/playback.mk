.PHONY: bench-playback
bench-playback: $(BUILD)/bench-playback
	$< $(BUILD)/bench-playback.jsonl

$(BUILD)/bench-playback: $(BUILD)/release/scripts/bench-playback.c.o $(BUILD)/release/libvsmsim.a
	$(LINK)
