# The report's style and script are embedded, each behind dygraphs' own. The script's parts share one scope.
DYGRAPHS ?= /usr/share/javascript/dygraphs
DYGRAPHS_LICENSE ?= $(firstword $(wildcard $(DYGRAPHS)/LICENSE.txt /usr/share/doc/libjs-dygraphs/copyright))
REPORT_PAGE := src/report/page
REPORT_PARTS := parts names table figure xy_plot timelines view gestures timeline_figure run culprits analyzer compare sweep main
GENERATED += $(BUILD)/generated/report_style.inc $(BUILD)/generated/report_script.inc

$(BUILD)/generated/report_style.inc: $(DYGRAPHS)/dygraph.min.css $(REPORT_PAGE)/style.css
$(BUILD)/generated/report_script.inc: $(DYGRAPHS)/dygraph.min.js $(REPORT_PARTS:%=$(REPORT_PAGE)/%.js)
$(BUILD)/generated/report_%.inc:
	@mkdir -p $(@D)
	sed '/^\/.# sourceMappingURL/d' $^ | $(AS_C_BYTES) >$@

$(BUILD)/checked/tests/report/test_report.test: $(BUILD)/checked/tests/report/browser.c.o
$(BUILD)/checked/tests/report/test_report.test: TEST_LIBS += $(BUILD)/checked/libvsmsim.a $(LIBS)
