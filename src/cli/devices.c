#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "run/device_check.h"
#include "vsm/cache.h"

static void print_json(const GpuInfo *devices, const DeviceCheck *checks) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "devices");
    for (size_t i = 0; i < arrlenu(devices); i++) {
        json_begin_object(&json, NULL);
        json_write_integer(&json, "index", (int64_t)i);
        json_write_text(&json, "name", devices[i].name);
        json_write_text(&json, "kind", devices[i].kind);
        json_write_text(&json, "driver", devices[i].driver);
        json_write_text(&json, "uuid", devices[i].uuid);
        json_write_text(&json, "pci", *devices[i].pci ? devices[i].pci : NULL);
        json_write_integer(&json, "memory_bytes", (int64_t)devices[i].memory_bytes);
        json_write_integer(&json, "largest_pool", cache_largest_pool(&devices[i]));
        json_write_text(&json, "missing", devices[i].missing);
        if (checks[i].ran) {
            bool passed = checks[i].failure.status == STATUS_OK;
            json_write_bool(&json, "passed", passed);
            json_write_text(&json, "failure", passed ? NULL : checks[i].failure.message);
        }
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void print_table(const GpuInfo *devices, const DeviceCheck *checks) {
    Table table = {.alignment = "rlllrrl"};
    table_headings(&table, "index|name|kind|driver|MiB|largest pool|");
    for (size_t i = 0; i < arrlenu(devices); i++) {
        table_row(&table, devices[i].missing ? STYLE_DIM : STYLE_PLAIN);
        table_number(&table, (double)i);
        table_cell(&table, "%s", devices[i].name);
        table_cell(&table, "%s", devices[i].kind);
        table_cell(&table, "%s", devices[i].driver);
        table_number(&table, (double)(devices[i].memory_bytes >> 20));
        table_number(&table, cache_largest_pool(&devices[i]));
        if (devices[i].missing)
            table_cell(&table, "unusable: lacks %s", devices[i].missing);
        else if (checks[i].failure.status != STATUS_OK)
            table_cell(&table, "failed: %s", checks[i].failure.message);
        else if (checks[i].ran)
            table_cell(&table, "gives the expected bytes");
    }
    table_print(&table, stdout);
    table_free(&table);
}

static bool run_devices(const Arguments *arguments, Error *error) {
    const char *choice = argument_text(arguments, "device", NULL);
    GpuInfo *devices = gpu_list(error);
    if (!devices)
        return false;
    DeviceCheck *checks = NEW_ARRAY(DeviceCheck, arrlenu(devices));
    bool checking = choice || argument_given(arguments, "check");
    bool ok = !checking || device_check_each(devices, choice, checks, error);
    (arguments->json ? print_json : print_table)(devices, checks);
    free(checks);
    arrfree(devices);
    return ok;
}

static const Option options[] = {
    {"check", OPTION_FLAG,
     .help = "Replay a small built-in trace on each device, and say whether it gives the expected bytes"},
    {"device", OPTION_TEXT, "DEVICE", .help = "Check only this one"},
    {0},
};

const Command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "List the Vulkan devices that --device can choose from, or check their results",
    .description = "A device whose results differ gives exit status 1.",
    .options = {options},
    .examples = {"vsmsim devices", "vsmsim devices --check"},
    .run = run_devices,
};
