#include "base/json_writer.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/table.h"
#include "vsm/cache.h"

static void print_json(const GpuInfo *devices) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "devices");
    for (size_t i = 0; i < arrlenu(devices); i++) {
        json_begin_object(&json, NULL);
        json_write_integer(&json, "index", (int64_t)i);
        json_write_text(&json, "name", devices[i].name);
        json_write_text(&json, "kind", devices[i].kind);
        json_write_text(&json, "driver", devices[i].driver);
        json_write_integer(&json, "memory_bytes", (int64_t)devices[i].memory_bytes);
        json_write_integer(&json, "largest_pool", cache_largest_pool(&devices[i]));
        json_write_text(&json, "missing", devices[i].missing);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void print_table(const GpuInfo *devices) {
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
    }
    table_print(&table, stdout);
    table_free(&table);
}

static bool run_devices(const Arguments *arguments, Error *error) {
    GpuInfo *devices = gpu_list(error);
    if (!devices)
        return false;
    (arguments->json ? print_json : print_table)(devices);
    arrfree(devices);
    return true;
}

const Command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "List the Vulkan devices that --device can choose from",
    .examples = {"vsmsim devices"},
    .run = run_devices,
};
