# `vsmsim devices --check` holds one bundled trace, its model and its golden stats.
GENERATED += $(patsubst %,$(BUILD)/generated/device_check_%.inc,trace model golden)

$(BUILD)/generated/device_check_trace.inc: traces/device-check.jsonl
$(BUILD)/generated/device_check_model.inc: traces/device-check/leaf.gltf
$(BUILD)/generated/device_check_golden.inc: traces/golden/device-check.stats.jsonl.zst
$(BUILD)/generated/device_check_%.inc:
	mkdir -p $(@D)
	cat $^ | $(AS_C_BYTES) >$@
