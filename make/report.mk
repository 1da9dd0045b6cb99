# The report's style and script are embedded, each behind dygraphs' own. The script's parts share one scope.
DYGRAPHS ?= /usr/share/javascript/dygraphs
DYGRAPHS_LICENSE ?= $(firstword $(wildcard $(DYGRAPHS)/LICENSE.txt /usr/share/doc/libjs-dygraphs/copyright))
REPORT_PAGE := src/report/page
REPORT_PARTS := parts timelines run culprits compare sweep main
GENERATED += $(BUILD)/generated/report_style.inc $(BUILD)/generated/report_script.inc

$(BUILD)/generated/report_style.inc: $(DYGRAPHS)/dygraph.min.css $(REPORT_PAGE)/style.css
$(BUILD)/generated/report_script.inc: $(DYGRAPHS)/dygraph.min.js $(REPORT_PARTS:%=$(REPORT_PAGE)/%.js)
$(BUILD)/generated/report_%.inc:
	@mkdir -p $(@D)
	sed '/^\/.# sourceMappingURL/d' $^ | $(AS_C_BYTES) >$@
