// What scripts/sweep-slurm asks of sbatch and vsmsim, on kinds of node that tests/sweep/mocks plays.
#include "base/memory.h"
#include "support/testing.h"

#define FOUR_GPUS "UUIDS='GPU-a GPU-b GPU-c GPU-d' "

static Outcome submit(const char *variables, const char *sbatch_options, const char *sweep_options) {
    Outcome outcome = shell("root=$PWD; cd $SCRATCH; rm -f *.options; PATH=$root/tests/sweep/mocks:$PATH VSMSIM=vsmsim "
                            "%s $root/scripts/sweep-slurm 1 out %s -- trace %s",
                            variables, sbatch_options, sweep_options);
    assert_fails(outcome, 0, "Job 7 makes");
    return outcome;
}

static const char *options_of(const char *name) {
    return file_text(scratch_path(textf("%s.options", name)));
}

TEST(a_shard_takes_the_granted_gpu) {
    static const char *const cases[][3] = {
        {FOUR_GPUS "GRANT='CUDA_VISIBLE_DEVICES=2 SLURM_JOB_GPUS=2'", "", "--device GPU-c trace\n"},
        {FOUR_GPUS "GRANT=CUDA_VISIBLE_DEVICES=3,1", "", "--device GPU-d trace\n"},
        {FOUR_GPUS "GRANT=CUDA_VISIBLE_DEVICES=GPU-b", "", "--device GPU-b trace\n"},
        // Nodes that constrain devices, with NVIDIA's GPUs and with others.
        {"UUIDS=GPU-c GRANT='CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=2'", "", "--device GPU-c trace\n"},
        {"KINDS='cpu discrete' GRANT=SLURM_JOB_GPUS=2", "", "trace\n"},
        // The user's choice.
        {FOUR_GPUS "GRANT=CUDA_VISIBLE_DEVICES=2", "--device llvmpipe", "trace --device llvmpipe\n"},
        {FOUR_GPUS "GRANT=CUDA_VISIBLE_DEVICES=2", "--device-memory 1G", "--device GPU-c trace --device-memory 1G\n"},
        {"KINDS='discrete cpu'", "--device 0", "trace --device 0\n"},
        // No grant: the submitting shell's variable is none.
        {FOUR_GPUS "KINDS='discrete discrete cpu cpu' CUDA_VISIBLE_DEVICES=1", "", "--device 2 trace\n"},
        {"KINDS=cpu", "", "trace\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        submit(cases[i][0], "", cases[i][1]);
        assert_string_equal(options_of("sweep"), cases[i][2]);
    }
}

TEST(a_shard_does_not_guess_at_its_gpu) {
    static const char *const cases[][2] = {
        {FOUR_GPUS "GRANT=CUDA_VISIBLE_DEVICES=MIG-e", "does not know the granted GPU, MIG-e"},
        {"KINDS='discrete discrete cpu' GRANT=SLURM_JOB_GPUS=1", "Vulkan has 2 GPUs"},
        {"KINDS=cpu GRANT=SLURM_JOB_GPUS=1", "Vulkan has 0 GPUs"},
        {"KINDS=discrete", "no GPU was granted, and Vulkan has no software driver"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(submit(cases[i][0], "", "").err, cases[i][1]);
        assert_false(file_exists(scratch_path("sweep.options")));
    }
}

TEST(only_the_shards_ask_for_gpus) {
    const char *options = "--gpus=1 -G 1 -Ga100:1 -p gpu --gres gpu:1 --gres=gpu:1 --gpus-per-task 1 --time=30 "
                          "--cpus-per-gpu=4 --mem-per-gpu 8G --gpu-bind=closest --account lab";
    submit("SBATCH_GPUS=1 SBATCH_GRES=gpu:1 SBATCH_QOS=low", options, "");
    assert_string_equal(options_of("vsmsim-sweep"), textf("%s SBATCH_GPUS SBATCH_GRES SBATCH_QOS\n", options));
    assert_string_equal(options_of("vsmsim-join"), "-p gpu --time=30 --account lab SBATCH_QOS\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shard_takes_the_granted_gpu),
        cmocka_unit_test(a_shard_does_not_guess_at_its_gpu),
        cmocka_unit_test(only_the_shards_ask_for_gpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
