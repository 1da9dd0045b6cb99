#include "cli/cost_option.h"

const Option cost_option[] = {
    {"cost-model", OPTION_INPUT, "FILE", .help = "Add the counter time.shadow_ms, by a model from `vsmsim calibrate`"},
    {0},
};

bool cost_option_parse(const Arguments *arguments, CostModel *model, Error *error) {
    return cost_model_read(model, argument_text(arguments, "cost-model", NULL), error);
}
