#include "render/payload/payload_stacks.h"

#include "render/payload/device_columns.h"
#include "render/payload/payload_files.h"
#include "workload/layout.h"

enum { DEEPEST_PATH = 400 };

PayloadStacks payload_stacks_new(Payload *payload, const Attribution *attribution,
                                 size_t node_limit) {
    KeyIds empty = {.arena = payload->arena};
    return (PayloadStacks){payload, attribution, node_limit, empty,
                           empty,   empty,       empty,      .any_shortened = false};
}

/* Nodes count from 1; 0 is the root. */
static uint32_t child_node(PayloadStacks *stacks, uint32_t parent, LabelId label) {
    size_t known = stacks->nodes.keys.count;
    uint32_t node = key_id(&stacks->nodes, pair_key(parent, label));
    if (node == known) {
        payload_put(stacks->payload, NODE_PARENT, parent);
        payload_put(stacks->payload, NODE_LABEL, key_id(&stacks->labels, label));
    }
    return node + 1;
}

static uint32_t leaf_node(PayloadStacks *stacks, StackId stack, SiteId site, FramesMode mode) {
    IndexVec *path = &stacks->path;
    stack_path(stacks->payload->arena, stacks->attribution, stack, site, mode, path);
    uint32_t node = 0;
    for (size_t i = path->count - min_size(path->count, DEEPEST_PATH); i < path->count; i++) {
        node = child_node(stacks, node, path->items[i]);
    }
    return node;
}

static int64_t optional_label(PayloadStacks *stacks, LabelId label) {
    return label == NO_INDEX ? -1 : (int64_t)key_id(&stacks->labels, label);
}

uint32_t payload_stack(PayloadStacks *stacks, StackId stack, SiteId site) {
    size_t known = stacks->stacks.keys.count;
    uint32_t id = key_id(&stacks->stacks, pair_key(stack, site));
    if (id < known) {
        return id;
    }
    StackDetails details = stack_details(stacks->attribution, stack);
    payload_put(stacks->payload, STACK_OPERATOR, optional_label(stacks, details.operator_name));
    payload_put(stacks->payload, STACK_CALLER, optional_label(stacks, details.caller));
    /* The other modes go first, and then the callers. */
    size_t nodes = stacks->nodes.keys.count;
    bool has_room_for_all = nodes < stacks->node_limit / 2;
    uint32_t leaf = leaf_node(stacks, nodes < stacks->node_limit ? stack : 0, site, FRAMES_USER);
    stacks->any_shortened |= !has_room_for_all;
    for (FramesMode mode = 0; mode < FRAMES_MODE_COUNT; mode++) {
        if (mode != FRAMES_USER && has_room_for_all) {
            leaf = leaf_node(stacks, stack, site, mode);
        }
        payload_put(stacks->payload, STACK_FIRST_LEAF + mode, leaf);
    }
    return id;
}

uint32_t payload_site(PayloadStacks *stacks, SiteId site) {
    return key_id(&stacks->labels, stacks->attribution->sites.items[site].label);
}

uint32_t payload_context(PayloadStacks *stacks, ContextId context) {
    /* Metadata can differ for every event; the first context, which has none, stands in then. */
    bool has_room = stacks->contexts.keys.count < stacks->node_limit;
    bool is_kept = has_room || key_is_known(&stacks->contexts, context);
    stacks->any_shortened |= !is_kept;
    return key_id(&stacks->contexts, is_kept ? context : 0);
}

/* By LabelId, a frame that has the label, or 0. */
static FrameId *frames_of_labels(const PayloadStacks *stacks) {
    const Attribution *attribution = stacks->attribution;
    FrameId *frames =
        NEW_ARRAY(stacks->payload->arena, FrameId, interner_count(&attribution->labels));
    for (FrameId id = 0; id < interner_count(&attribution->snapshot->symbols.frames); id++) {
        frames[attribution->frames[id].label] = id;
    }
    return frames;
}

static void write_labels(PayloadStacks *stacks, const SourceLines *sources) {
    const Attribution *attribution = stacks->attribution;
    const Symbols *symbols = &attribution->snapshot->symbols;
    JsonWriter *json = &stacks->payload->json;
    const FrameId *frames = frames_of_labels(stacks);
    KeyIds files = {.arena = stacks->payload->arena};
    TextVec texts = {0};
    for (size_t i = 0; i < stacks->labels.keys.count; i++) {
        LabelId label = (LabelId)stacks->labels.keys.items[i];
        FrameRole role = attribution->frames[frames[label]].role;
        VEC_PUSH(stacks->payload->arena, &texts, label_text(attribution, label));
        payload_put(
            stacks->payload, LABEL_FILE,
            key_id(&files, is_python_role(role) ? frame_of(symbols, frames[label])->file : 0));
        payload_put(stacks->payload, LABEL_IS_USERS, role == ROLE_USER);
    }
    payload_labels(stacks->payload, &texts, sources);
    TextVec paths = {0};
    for (size_t i = 0; i < files.keys.count; i++) {
        VEC_PUSH(files.arena, &paths, string_of(symbols, (StringId)files.keys.items[i]));
    }
    cut_to_projects(files.arena, &paths);
    json_put_texts(json, "files", &paths);
    json_open(json, "fxNodes", '{');
    for (size_t i = 0; i < stacks->labels.keys.count; i++) {
        StringId fx_node = frame_of(symbols, frames[stacks->labels.keys.items[i]])->fx_node;
        if (fx_node != 0) {
            json_put_text(json, arena_printf(stacks->payload->arena, "%zu", i),
                          string_of(symbols, fx_node));
        }
    }
    json_close(json, '}');
}

static void write_packages(PayloadStacks *stacks) {
    JsonWriter *json = &stacks->payload->json;
    json_open(json, "packages", '{');
    for (size_t i = 0; i < stacks->attribution->sites.count; i++) {
        const SiteInfo *site = &stacks->attribution->sites.items[i];
        uint32_t label = key_lookup(&stacks->labels, site->label);
        if (site->package && label != NO_INDEX) {
            json_put_text(json, arena_printf(stacks->payload->arena, "%u", label), site->package);
        }
    }
    json_close(json, '}');
}

static void write_contexts(PayloadStacks *stacks) {
    const Symbols *symbols = &stacks->attribution->snapshot->symbols;
    JsonWriter *json = &stacks->payload->json;
    json_open(json, "contexts", '[');
    for (size_t i = 0; i < stacks->contexts.keys.count; i++) {
        const Context *context = context_of(symbols, (ContextId)stacks->contexts.keys.items[i]);
        json_open(json, NULL, '{');
        json_put_text(json, "stream", stream_name(stacks->payload->arena, context->stream));
        json_put_text(json, "metadata", string_of(symbols, context->metadata));
        json_put_text(json, "compileContext", string_of(symbols, context->compile_context));
        json_put_text(json, "forwardFrames", string_of(symbols, context->forward_frames));
        json_close(json, '}');
    }
    json_close(json, ']');
}

void payload_stacks_finish(PayloadStacks *stacks, const SourceLines *sources) {
    write_labels(stacks, sources);
    write_packages(stacks);
    write_contexts(stacks);
    json_put_bool(&stacks->payload->json, "stacksShortened", stacks->any_shortened);
}
