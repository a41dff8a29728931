#include "render/payload/comparison_payload.h"

#include "base/ranking.h"
#include "render/payload/payload.h"
#include "render/picture/views.h"
#include "view/flame_diff.h"
#include "view/site_curves.h"

#include <string.h>

/* At 160 characters a label, even text that does not deflate stays within the budget. */
enum { MOST_NODES_PER_MODE = 8000 };

enum {
    NODE_MODE,
    NODE_PARENT,
    NODE_LABEL,
    NODE_ADDED,
    NODE_FREED,
    CURVE_BEFORE,
    CURVE_AFTER,
    COLUMN_COUNT
};

static const ColumnSpec columns[COLUMN_COUNT] = {
    {"nodeMode", false},  {"nodeParent", true},   {"nodeLabel", false},  {"nodeAdded", false},
    {"nodeFreed", false}, {"curve.before", true}, {"curve.after", true},
};

/* Writes the widest nodes, with totals that include their descendants. They are numbered from 1 on
 * through all the modes, and a root's parent is 0. */
static void write_tree(Payload *payload, Interner *labels, const Flame *flame, FramesMode mode) {
    const FlameNode *nodes = flame->nodes.items;
    int64_t *widths = NEW_ARRAY(flame->arena, int64_t, flame->nodes.count);
    for (size_t i = 0; i < flame->nodes.count; i++) {
        widths[i] = nodes[i].bytes;
    }
    /* A parent is at least as wide as its child and wins ties, so it always comes first. */
    IndexVec widest = rank_largest(flame->arena, widths, flame->nodes.count, MOST_NODES_PER_MODE);
    int64_t *numbers = NEW_ARRAY(flame->arena, int64_t, flame->nodes.count);
    for (size_t i = 0; i < widest.count; i++) {
        uint32_t index = widest.items[i];
        int64_t added = flame_added(&nodes[index]);
        payload_put(payload, NODE_MODE, mode);
        payload_put(payload, NODE_PARENT, index == FLAME_ROOT ? 0 : numbers[nodes[index].parent]);
        payload_put(payload, NODE_LABEL, intern_text(labels, flame_label(flame, index)));
        payload_put(payload, NODE_ADDED, added);
        payload_put(payload, NODE_FREED, nodes[index].bytes - added);
        numbers[index] = (int64_t)payload->columns[NODE_MODE].count;
    }
}

static void write_site_totals(Payload *payload, const Comparison *comparison,
                              const Interner *names) {
    SiteChange *totals = NEW_ARRAY(payload->arena, SiteChange, interner_count(names));
    for (size_t i = 0; i < comparison->sites.count; i++) {
        const SiteChange *change = &comparison->sites.items[i];
        uint32_t id = interner_lookup(names, change->site.text, strlen(change->site.text));
        if (id != NO_INDEX) {
            totals[id].before += change->before;
            totals[id].after += change->after;
        }
    }
    json_open(&payload->json, "sites", '[');
    for (uint32_t id = 0; id < interner_count(names); id++) {
        json_open(&payload->json, NULL, '{');
        json_put_text(&payload->json, "name", interned_bytes(names, id));
        json_put_number(&payload->json, "before", totals[id].before);
        json_put_number(&payload->json, "after", totals[id].after);
        json_close(&payload->json, '}');
    }
    json_close(&payload->json, ']');
}

/* Each side's column holds the sites' curves one after the other. */
static void write_linked_sites(Payload *payload, const ComparisonScene *scene) {
    const Comparison *comparison = scene->comparison;
    const ComparedSide *sides[] = {&comparison->before, &comparison->after};
    Interner names = {.arena = payload->arena};
    for (size_t i = 0; i < min_size(scene->linked_sites.count, MOST_SITE_CURVES); i++) {
        intern_text(&names, scene->linked_sites.items[i]);
    }
    write_site_totals(payload, comparison, &names);
    json_put_number(&payload->json, "topBytes", scene->top_bytes);
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        if (!scene->axes[side]) {
            continue;
        }
        const Series *curves =
            site_curves(payload->arena, comparison, sides[side], scene->axes[side], &names);
        for (size_t site = 0; site < interner_count(&names); site++) {
            for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
                payload_put(payload, CURVE_BEFORE + side, curves[site].bytes[column]);
            }
        }
    }
}

void comparison_payload_write(Out *out, const ComparisonScene *scene) {
    Arena *arena = arena_new(out->arena);
    Payload *payload = payload_new(arena, columns, COLUMN_COUNT);
    Interner labels = {.arena = arena};
    for (FramesMode mode = 0; mode < FRAMES_MODE_COUNT; mode++) {
        Arena *scratch = arena_new(arena);
        write_tree(payload, &labels, flame_of_changes(scratch, scene->comparison, mode), mode);
        arena_free(scratch);
    }
    json_put_bool(&payload->json, "isComparison", true);
    json_put_text(&payload->json, "frames", frames_mode_name(scene->frames));
    write_linked_sites(payload, scene);
    TextVec texts = {0};
    for (uint32_t id = 0; id < interner_count(&labels); id++) {
        VEC_PUSH(arena, &texts, interned_bytes(&labels, id));
    }
    payload_labels(payload, &texts, out->sources);
    payload_write(out, payload, PAGE_CONTENT_BUDGET);
    arena_free(arena);
}
