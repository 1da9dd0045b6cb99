# A policy is compiled between an interface and a driver: those for pages, or those for shadows. The binary holds the
# shipped policies, and those four texts for compiling users' own (src/features/policy/file.c).
POLICY_SOURCE := shaders/features/policy
POLICIES := $(sort $(patsubst $(POLICY_SOURCE)/%.glsl,%,$(wildcard $(POLICY_SOURCE)/*/*.glsl)))
POLICY_BUILD := $(BUILD)/generated/policy
POLICY_FRAMES := $(foreach subject,page shadow,$(POLICY_BUILD)/$(subject)_interface $(POLICY_BUILD)/$(subject)_driver)
GENERATED += $(POLICY_BUILD)/shipped.inc $(POLICY_FRAMES:=.text)
C_STRING := sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'

POLICY_HEADERS := shaders/common/shared.h shaders/common/exact.glsl $(POLICY_SOURCE)/phases.h
$(POLICY_BUILD)/page_interface.glsl: $(POLICY_HEADERS) shaders/common/halt.h shaders/common/redraw.h \
    $(addprefix $(POLICY_SOURCE)/,facts.h interface.glsl page_interface.glsl)
$(POLICY_BUILD)/shadow_interface.glsl: $(POLICY_HEADERS) shaders/common/fixed_log2.glsl shaders/common/pose.h \
    $(addprefix $(POLICY_SOURCE)/,shadow_facts.h interface.glsl shadow_interface.glsl)
$(POLICY_BUILD)/page_interface.glsl $(POLICY_BUILD)/shadow_interface.glsl:
	mkdir -p $(@D)
	{ echo '#version 460'; grep -h '^#extension' $^; grep -hv '^#include\|^#extension' $^; } >$@

$(POLICY_BUILD)/page_driver.glsl $(POLICY_BUILD)/shadow_driver.glsl: $(POLICY_BUILD)/%: $(POLICY_SOURCE)/driver.glsl \
    $(POLICY_SOURCE)/%
	mkdir -p $(@D)
	cat $^ >$@

# For the folder $(1), whose policies judge a $(2).
define POLICY_RULE
$(POLICY_BUILD)/$(1)/%.inc: $(POLICY_BUILD)/$(2)_interface.glsl $(POLICY_SOURCE)/$(1)/%.glsl $(POLICY_BUILD)/$(2)_driver.glsl
	mkdir -p $$(@D)
	{ cat $$<; echo '#line 1 "$$(word 2,$$^)"'; cat $$(filter-out $$<,$$^); } | \
	    glslc --target-env=vulkan1.2 -O0 -Werror -fshader-stage=compute -mfmt=c - -o $$@
endef
$(foreach kind,eviction invalidation,$(eval $(call POLICY_RULE,$(kind),page)))
$(foreach kind,light resolution,$(eval $(call POLICY_RULE,$(kind),shadow)))

$(POLICY_FRAMES:=.text): %.text: %.glsl
	$(C_STRING) $< >$@

$(POLICY_BUILD)/%.text: $(POLICY_SOURCE)/%.glsl
	mkdir -p $(@D)
	$(C_STRING) $< >$@

$(POLICY_BUILD)/shipped.inc: $(POLICIES:%=$(POLICY_BUILD)/%.inc) $(POLICIES:%=$(POLICY_BUILD)/%.text)
	printf '%s\n' $(POLICIES) | awk -F / '{ print "static const uint32_t code" NR "[] =\n#include \"" $$0 ".inc\"\n;"; \
	    table = table "{POLICY_" toupper($$1) ", \"" $$2 "\", {code" NR ", COUNT_OF(code" NR ")},\n#include \"" $$0 ".text\"\n},\n" } \
	    END { print "static const ShippedPolicy shipped[] = {\n" table "};" }' >$@
