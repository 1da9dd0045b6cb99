# The cluster cache's keys include a hash of the code that builds its entries.
LOD_SOURCES := $(sort $(wildcard src/assets/lod/*)) src/assets/clusters.h src/assets/floats.h src/base/maths.h \
	shaders/common/geometry.h
GENERATED += $(BUILD)/generated/lod_sources.h

$(BUILD)/generated/lod_sources.h: $(LOD_SOURCES)
	mkdir -p $(@D)
	printf '#define LOD_SOURCES_HASH "%s"\n' "$$(cat $^ | sha256sum | cut -c1-32)" > $@

.PHONY: bench-meshes
bench-meshes: $(BUILD)/bench-meshes
	rm -rf $(BUILD)/bench-cache
	XDG_CACHE_HOME=$(abspath $(BUILD)/bench-cache) $< $(MESHES)

$(BUILD)/bench-meshes: $(BUILD)/release/scripts/bench-meshes.c.o $(BUILD)/release/libvsmsim.a
	$(LINK)
