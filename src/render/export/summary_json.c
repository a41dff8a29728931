#include "render/export/summary_json.h"

#include "render/text/rank_words.h"
#include "render/write/json_shapes.h"

void summary_json(Out *out, const Fleet *fleet) {
    JsonWriter json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_number(&json, "schema", SUMMARY_SCHEMA);
    if (fleet->worst) {
        json_open_inline(&json, "worst", '{');
        json_put_number(&json, "input", (int64_t)fleet->worst->input_index);
        json_put_number(&json, "device", fleet->worst->device->device);
        json_close(&json, '}');
    } else {
        json_put_raw(&json, "worst", "null");
    }
    if (fleet->has_peers) {
        Statement finding = rank_statement(out->arena, fleet);
        json_put_record(&json, "finding", &statement_shape, &finding);
    } else {
        json_put_raw(&json, "finding", "null");
    }
    json_open(&json, "inputs", '[');
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        json_put_record(&json, NULL, &input_summary_shape, &fleet->inputs.items[i]);
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
