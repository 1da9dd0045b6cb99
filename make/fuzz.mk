# `make fuzz-trace` runs one libFuzzer target for FUZZ_SECONDS, and `make fuzz` all in turn. They need clang and
# libclang-rt-dev. A failing input is left in $(FUZZ)/NAME; once it is fixed, keep it in tests/fuzz/cases/NAME.
FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 300
FUZZERS := $(addprefix fuzz-,$(notdir $(wildcard tests/fuzz/cases/*)))
FUZZ_SANITIZE := $(SANITIZE) -fsanitize=float-cast-overflow,fuzzer-no-link \
	-fsanitize-coverage-ignorelist=tests/fuzz/untraced.txt
# A stream from `zstd --long=31` rightly asks for a window of 2 GiB, which is just past libFuzzer's own limit.
FUZZ_OPTIONS := -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=10 -malloc_limit_mb=2064 -close_fd_mask=2 \
	-print_final_stats=1

.PHONY: fuzz fuzzer $(FUZZERS)
fuzz: $(FUZZERS)

fuzzer:
	$(MAKE) BUILD=$(FUZZ) CC=clang CXX=clang++ SANITIZE='$(FUZZ_SANITIZE)' $(FUZZ)/fuzzer

$(BUILD)/fuzzer: $(addprefix $(BUILD)/checked/,tests/fuzz/main.c.o tests/fuzz/targets.c.o libvsmsim.a)
	$(CXX) $(SANITIZE) -fsanitize=fuzzer -Wl,--wrap=file_read $^ $(LIBS) -o $@

$(FUZZERS): fuzz-%: fuzzer
	mkdir -p $(FUZZ)/$*/corpus
	cp tests/trace/level.gltf $(FUZZ)/$*
	ln -sf fuzzer $(FUZZ)/$@
	cd $(FUZZ)/$* && ../$@ $(FUZZ_OPTIONS) corpus $(abspath tests/fuzz/cases/$*)

$(BUILD)/checked/tests/fuzz/test_cases.test: $(BUILD)/checked/tests/fuzz/targets.c.o
$(BUILD)/checked/tests/fuzz/test_cases.test: TEST_LIBS += $(BUILD)/checked/libvsmsim.a $(LIBS)
