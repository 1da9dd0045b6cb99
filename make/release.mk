# Earlier releases' documented commands must still work. tests/release/test_files.c opens the files that they made.
CHECKS += test-release/commands

.PHONY: test-release/commands
test-release/commands: $(BUILD)/vsmsim recorder
	for page in tests/release/*/commands.md; do $(TEST_ENV) tests/docs/run-page $$page || exit; done
