#include "program/timeline/shapes.h"

#include "program/timeline/roles.h"
#include "program/timeline/thresholds.h"

#include <math.h>

/* The bytes in one number of a weight, as in float32 and the half precisions. */
static const int64_t number_sizes[] = {4, 2};

void note_size(SizeCounts *counts, int64_t size) {
    if (counts->counts.count < MOST_SIZES || size_count(counts, size) > 0) {
        ++*size_count_of(counts, size);
    }
}

Shapes shapes_of(Arena *arena, const Program *program, RequestRange range) {
    Shapes shapes = {{.ids = {.arena = arena}}, {.ids = {.arena = arena}}};
    size_t end = min_size(range.end, (size_t)range.first + MOST_REQUESTS_OF_A_PASS);
    for (uint32_t i = range.first; i < end; i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && request->size > 0 && !is_workspace(program, i)) {
            note_size(&shapes.inputs, request->size);
            if (applies_weight(program, i)) {
                note_size(&shapes.products, request->size);
            }
        }
    }
    return shapes;
}

/* Whether some whole number of rows fits all three sizes. */
static bool has_shape(int64_t weight, int64_t input, int64_t product) {
    for (size_t i = 0; i < COUNT_OF(number_sizes); i++) {
        int64_t number = number_sizes[i];
        int64_t row =
            llround(sqrt((double)input * (double)product / (double)weight * (double)number));
        if (row > 0 && row % number == 0 && input % row == 0 && product % row == 0 &&
            weight % (number * (input / row)) == 0 &&
            weight / (number * (input / row)) == product / row) {
            return true;
        }
    }
    return false;
}

int64_t possible_uses(const Shapes *shapes, int64_t weight) {
    int64_t uses = 0;
    for (size_t product = 0; product < shapes->products.counts.count; product++) {
        bool fits = false;
        for (size_t input = 0; input < shapes->inputs.counts.count && !fits; input++) {
            fits = has_shape(weight, (int64_t)shapes->inputs.ids.keys.items[input],
                             (int64_t)shapes->products.ids.keys.items[product]);
        }
        uses += fits ? shapes->products.counts.items[product] : 0;
    }
    return uses;
}
