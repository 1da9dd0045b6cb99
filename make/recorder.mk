# libvsmtrace, laid out under $(BUILD)/recorder as it is installed.
RECORDER := $(BUILD)/recorder
RECORDER_SOURCES := $(wildcard src/recorder/*.c)
RECORDER_HEADERS := $(wildcard src/recorder/*.h)
RECORDER_FILES := include/vsmtrace.h lib/libvsmtrace.a lib/pkgconfig/vsmtrace.pc
RECORDER_WARNINGS := -Wall -Wextra -Wpedantic $(if $(WERROR),-Werror)
# What a user's build would ask pkg-config for.
RECORDER_USE = $$(PKG_CONFIG_PATH=$(RECORDER)/lib/pkgconfig pkg-config --cflags --libs vsmtrace)
MINGW ?= x86_64-w64-mingw32

.PHONY: recorder install-recorder bench-recorder test-recorder-example check-mingw
recorder: $(RECORDER_FILES:%=$(RECORDER)/%)

$(RECORDER)/objects/%.o: src/recorder/%.c $(RECORDER_HEADERS)
	mkdir -p $(@D)
	$(call say,CC,$<)
	$(CC) -std=c11 $(RECORDER_WARNINGS) $(OPTIMIZE) -fPIC -fno-semantic-interposition $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(RECORDER)/lib/libvsmtrace.a: $(RECORDER_SOURCES:src/recorder/%.c=$(RECORDER)/objects/%.o)
	mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(RECORDER)/include/vsmtrace.h: src/recorder/vsmtrace.h
	install -D -m 644 $< $@

$(RECORDER)/lib/pkgconfig/vsmtrace.pc: src/recorder/vsmtrace.pc.in Makefile
	mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

install-recorder: recorder
	for file in $(RECORDER_FILES); do install -D -m 644 $(RECORDER)/$$file "$(DESTDIR)$(PREFIX)/$$file" || exit; done

bench-recorder: recorder
	$(CC) $(OPTIMIZE) scripts/bench-recorder.c $(RECORDER_USE) -o $(RECORDER)/bench
	$(RECORDER)/bench $(RECORDER)/bench.jsonl.zst

# The example, built as C and as C++ through pkg-config, must write the same valid trace.
CHECKS += test-recorder-example check-mingw
test-recorder-example: recorder $(BUILD)/vsmsim
	$(CC) -std=c99 $(RECORDER_WARNINGS) examples/record.c $(RECORDER_USE) -o $(RECORDER)/record
	$(CXX) -std=c++11 $(RECORDER_WARNINGS) -x c++ examples/record.c -x none $(RECORDER_USE) -o $(RECORDER)/record++
	$(RECORDER)/record $(RECORDER)/c.jsonl.zst
	$(RECORDER)/record++ $(RECORDER)/c++.jsonl.zst
	cmp $(RECORDER)/c.jsonl.zst $(RECORDER)/c++.jsonl.zst
	$(BUILD)/vsmsim info $(RECORDER)/c.jsonl.zst > /dev/null

# Builds the library and the example for Windows. Debian has no zstd for MinGW, so the example links against an import
# library for zstd's own libzstd.dll, which lists the functions that the recorder calls.
check-mingw:
	mkdir -p $(RECORDER)/windows
	cp "$$(pkg-config --variable=includedir libzstd)"/zstd*.h $(RECORDER)/windows
	cd $(RECORDER)/windows && \
	$(MINGW)-gcc -std=c11 -O2 $(RECORDER_WARNINGS) -Werror -I. -c $(abspath $(RECORDER_SOURCES)) && \
	$(MINGW)-ar rcs libvsmtrace.a *.o && \
	{ echo EXPORTS; $(MINGW)-nm -u libvsmtrace.a | grep -o 'ZSTD_.*'; } > zstd.def && \
	$(MINGW)-dlltool -d zstd.def -D libzstd.dll -l libzstd.dll.a && \
	$(MINGW)-gcc -I$(abspath src/recorder) $(abspath examples/record.c) -L. -lvsmtrace -lzstd -o record.exe
