# The cluster cache's keys include a hash of the code that builds its entries.
LOD_SOURCES := $(sort $(wildcard src/assets/lod/*)) src/assets/clusters.h src/assets/floats.h src/base/maths.h \
	shaders/common/geometry.h
GENERATED += $(BUILD)/generated/lod_sources.h

$(BUILD)/generated/lod_sources.h: $(LOD_SOURCES)
	@mkdir -p $(@D)
	printf '#define LOD_SOURCES_HASH "%s"\n' "$$(cat $^ | sha256sum | cut -c1-32)" > $@
