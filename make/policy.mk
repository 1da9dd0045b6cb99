# A policy is compiled between the interface and the driver. The binary holds the shipped ones, and those two texts for
# compiling users' own (src/features/policy/file.c).
POLICIES := $(sort $(patsubst shaders/features/policy/%.glsl,%,$(wildcard shaders/features/policy/*/*.glsl)))
POLICY_BUILD := $(BUILD)/generated/policy
GENERATED += $(POLICY_BUILD)/shipped.inc $(POLICY_BUILD)/interface.text $(POLICY_BUILD)/driver.text
C_STRING := sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'

$(POLICY_BUILD)/interface.glsl: shaders/features/policy/interface.glsl shaders/common/shared.h shaders/common/exact.glsl \
    shaders/common/redraw.h shaders/features/policy/facts.h
	mkdir -p $(@D)
	{ echo '#version 460'; grep '^#extension' $<; grep -hv '^#include\|^#extension' $(filter-out $<,$^) $<; } >$@

$(POLICY_BUILD)/%.inc: $(POLICY_BUILD)/interface.glsl shaders/features/policy/%.glsl shaders/features/policy/driver.glsl
	mkdir -p $(@D)
	{ cat $<; echo '#line 1 "$(word 2,$^)"'; cat $(filter-out $<,$^); } | \
	    glslc --target-env=vulkan1.2 -O0 -Werror -fshader-stage=compute -mfmt=c - -o $@

$(POLICY_BUILD)/interface.text: $(POLICY_BUILD)/interface.glsl
	$(C_STRING) $< >$@

$(POLICY_BUILD)/%.text: shaders/features/policy/%.glsl
	mkdir -p $(@D)
	$(C_STRING) $< >$@

$(POLICY_BUILD)/shipped.inc: $(POLICIES:%=$(POLICY_BUILD)/%.inc) $(POLICIES:%=$(POLICY_BUILD)/%.text)
	printf '%s\n' $(POLICIES) | awk -F / '{ print "static const uint32_t code" NR "[] =\n#include \"" $$0 ".inc\"\n;"; \
	    table = table "{POLICY_" toupper($$1) ", \"" $$2 "\", {code" NR ", COUNT_OF(code" NR ")},\n#include \"" $$0 ".text\"\n},\n" } \
	    END { print "static const ShippedPolicy shipped[] = {\n" table "};" }' >$@
