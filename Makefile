# `make` builds build/vsmsim and `make test` runs the tests. Further targets live in make/*.mk.
VERSION := 0.1.0
BUILD := build
.DEFAULT_GOAL := all

PACKAGES := vulkan libcjson libzstd libxxhash stb libwebp
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wundef $(if $(WERROR),-Werror)
OPTIMIZE ?= -O2 -g
# Contraction would make host results depend on the compiler and the processor.
BASE_FLAGS := $(WARNINGS) -ffp-contract=off -pthread
INCLUDES := -Isrc -Ishaders -I$(BUILD)/generated -D_GNU_SOURCE -DVSMSIM_VERSION='"$(VERSION)"'
C_FLAGS := -std=c11 -Wstrict-prototypes -Wmissing-prototypes $(BASE_FLAGS) $(INCLUDES)
CXX_FLAGS := -std=c++17 $(BASE_FLAGS) $(INCLUDES)
LIBS := $(shell pkg-config --libs $(PACKAGES)) -lmeshoptimizer -ldraco -lstdc++ -lm -pthread
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

SOURCES := $(filter-out src/cli/main.c,$(sort $(shell find src -name '*.c' -o -name '*.cpp')))
# Files that sources include from $(BUILD)/generated; the fragments below add to it.
GENERATED :=
include $(sort $(wildcard make/*.mk))

# $(1): the folder below $(BUILD); $(2): its compiler flags.
define flavour
$(BUILD)/$(1)/%.c.o: %.c | $(GENERATED)
	@mkdir -p $$(@D)
	$$(CC) $$(C_FLAGS) $(2) $$(CPPFLAGS) $$(CFLAGS) -MMD -MP -c $$< -o $$@
$(BUILD)/$(1)/%.cpp.o: %.cpp
	@mkdir -p $$(@D)
	$$(CXX) $$(CXX_FLAGS) $(2) $$(CPPFLAGS) $$(CXXFLAGS) -MMD -MP -c $$< -o $$@
$(BUILD)/$(1)/libvsmsim.a: $(SOURCES:%=$(BUILD)/$(1)/%.o)
	@rm -f $$@
	$$(AR) rcsT $$@ $$^
endef
$(eval $(call flavour,release,$(OPTIMIZE)))
$(eval $(call flavour,checked,$(SANITIZE) -Itests))

.PHONY: all clean
all: $(BUILD)/vsmsim

$(BUILD)/vsmsim: $(BUILD)/release/src/cli/main.c.o $(BUILD)/release/libvsmsim.a
	$(CC) $(LDFLAGS) $^ $(LIBS) -o $@

clean:
	rm -rf $(BUILD)

.SECONDARY:
.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/release $(BUILD)/checked -name '*.d' 2>/dev/null)
