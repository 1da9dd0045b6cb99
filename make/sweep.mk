# Not part of `make test`, since it starts a one-node Slurm; `scripts/setup slurm` installs that.
.PHONY: test-slurm
test-slurm: $(BUILD)/vsmsim
	$(TEST_ENV) tests/sweep/slurm
