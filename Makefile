# `make` builds build/vsmsim and `make test` runs the tests. Further targets live in make/*.mk; see docs/install.md.
# V=1 shows every command.
VERSION := 0.2.0
BUILD := build
.DEFAULT_GOAL := all

PACKAGES := vulkan SPIRV-Headers libcjson libzstd libxxhash stb libwebp
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wundef $(if $(WERROR),-Werror)
OPTIMIZE ?= -O2 -g
# Contraction would make host results depend on the compiler and the processor.
BASE_FLAGS := $(WARNINGS) -ffp-contract=off -pthread
INCLUDES := -Isrc -Ishaders -I$(BUILD)/generated -D_GNU_SOURCE -DVSMSIM_VERSION='"$(VERSION)"'
C_FLAGS := -std=c11 -Wstrict-prototypes -Wmissing-prototypes $(BASE_FLAGS) $(INCLUDES)
# Debian's Recast has no pkg-config file.
RECAST_HEADERS ?= /usr/include/recastnavigation
CXX_FLAGS := -std=c++17 $(BASE_FLAGS) $(INCLUDES) -isystem $(RECAST_HEADERS)
LIBS := $(shell pkg-config --silence-errors --libs $(PACKAGES)) -lmeshoptimizer -ldraco -lRecast -lstdc++ -lm -pthread
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

ifndef V
.SILENT:
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
# $(call say,STEP,FILE) is a recipe's one line of output.
say = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-8s%s\n' $(1) "$(2)")
# For a make within a recipe, unless the user has chosen a number of jobs.
ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
# Turns its input into the items of a C array.
AS_C_BYTES := od -An -v -tu1 | sed 's/[0-9]\+/&,/g'
define LINK
$(call say,LINK,$@)
$(CC) $(LDFLAGS) $^ $(LIBS) -o $@
endef

SOURCES := $(filter-out src/cli/main.c,$(sort $(shell find src -name '*.c' -o -name '*.cpp')))
# Files that sources include from $(BUILD)/generated; the fragments below add to it.
GENERATED :=
# Targets that `make test` runs besides the test programs; likewise.
CHECKS :=
include $(sort $(wildcard make/*.mk))

# $(1): the folder below $(BUILD); $(2): its compiler flags.
define flavour
$(BUILD)/$(1)/%.c.o: %.c | $(GENERATED)
	mkdir -p $$(@D)
	$$(call say,CC,$$<)
	$$(CC) $$(C_FLAGS) $(2) $$(CPPFLAGS) $$(CFLAGS) -MMD -MP -c $$< -o $$@
$(BUILD)/$(1)/%.cpp.o: %.cpp | $(GENERATED)
	mkdir -p $$(@D)
	$$(call say,CXX,$$<)
	$$(CXX) $$(CXX_FLAGS) $(2) $$(CPPFLAGS) $$(CXXFLAGS) -MMD -MP -c $$< -o $$@
$(BUILD)/$(1)/libvsmsim.a: $(SOURCES:%=$(BUILD)/$(1)/%.o)
	rm -f $$@
	$$(AR) rcsT $$@ $$^
endef
$(eval $(call flavour,release,$(OPTIMIZE)))
$(eval $(call flavour,checked,$(SANITIZE) -Itests))

.PHONY: all clean
all: $(BUILD)/vsmsim

$(BUILD)/vsmsim: $(BUILD)/release/src/cli/main.c.o $(BUILD)/release/libvsmsim.a
	$(LINK)

# Ahead of everything else, so that a missing package is named before a compiler stumbles over it.
$(GENERATED) $(SHADER_CODE): | $(BUILD)/packages-found
$(BUILD)/packages-found:
	pkg-config --print-errors --exists $(PACKAGES) && glslc --version > /dev/null || \
	    { echo 'Packages are missing. scripts/setup installs them.' >&2; exit 1; }
	mkdir -p $(@D)
	touch $@

clean:
	rm -rf $(BUILD)

.DELETE_ON_ERROR:
-include $(shell find $(BUILD)/release $(BUILD)/checked -name '*.d' 2>/dev/null)
