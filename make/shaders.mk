# Shaders are compiled without optimization, which would fuse float operations (see src/spirv/spirv.h), and embedded.
SHADER_SOURCES := $(patsubst shaders/%,%,$(shell find shaders -name '*.comp' -o -name '*.vert' -o -name '*.frag'))
# These write camera samples, and have a second form for devices with 64-bit atomics.
INT64_SHADERS := raster/clusters.comp raster/clusters_and_bins.comp raster/spans.comp raster/masked.comp
SHADERS := $(sort $(SHADER_SOURCES) $(INT64_SHADERS:%=%.int64))
SHADER_CODE := $(SHADERS:%=$(BUILD)/generated/shaders/%.inc)
GLSLC := glslc --target-env=vulkan1.2 -O0 -Werror -Ishaders -I$(BUILD)/generated -mfmt=c -MD
GENERATED += $(BUILD)/generated/shader_table.inc

$(BUILD)/generated/counter_ids.glsl: src/stats/counters.def
	mkdir -p $(@D)
	awk -F '[(,]' '/^COUNTER/ { print "#define COUNTER_" $$2, n++ "u" } END { print "#define COUNTER_COUNT", n }' $< >$@

$(BUILD)/generated/shaders/%.int64.inc: shaders/% $(BUILD)/generated/counter_ids.glsl
	mkdir -p $(@D)
	$(call say,GLSL,$<)
	$(GLSLC) -DINT64_ATOMICS $< -o $@

$(BUILD)/generated/shaders/%.inc: shaders/% $(BUILD)/generated/counter_ids.glsl
	mkdir -p $(@D)
	$(call say,GLSL,$<)
	$(GLSLC) $< -o $@

$(BUILD)/generated/shader_table.inc: $(SHADER_CODE)
	printf '%s\n' $(SHADERS) | awk '{ print "static const uint32_t code" NR "[] =\n#include \"shaders/" $$0 ".inc\"\n;"; \
	    table = table "{\"" $$0 "\", {code" NR ", COUNT_OF(code" NR ")}},\n" } \
	    END { print "static const GpuShader shaders[] = {\n" table "};" }' >$@

-include $(SHADER_CODE:%=%.d)
# So that an included file which has since moved is no error.
shaders/%.glsl: ;
shaders/%.h: ;
