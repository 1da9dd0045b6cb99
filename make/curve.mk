.PHONY: bench-curve
bench-curve: $(BUILD)/release/scripts/bench-curve.c.o $(BUILD)/release/libvsmsim.a
	$(CC) $(LDFLAGS) $^ $(LIBS) -o $(BUILD)/bench-curve
	$(BUILD)/bench-curve $(BUILD)/bench-requests.csv
