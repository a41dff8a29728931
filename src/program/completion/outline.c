#include "program/completion/outline.h"

static void note_weight(Node *node, const Weight *weight) {
    node->weight_bytes += weight->bytes;
    node->is_trained |= weight->optimizer != 0;
    if (!node->widest || weight->bytes > node->widest->bytes) {
        node->widest = weight;
    }
    if (weight->shape.dimensions > 1) {
        node->width = weight->shape.sizes[0];
        node->is_convolutional = weight->shape.dimensions > 2;
    }
}

/* The modules come last first, so the first width that a parent is given is its last child's. */
static void add_to_parent(Node *parent, Node *child, ModuleId id) {
    child->next_sibling = parent->first_child;
    parent->first_child = id;
    parent->count += child->count;
    parent->weight_bytes = min_i64(parent->weight_bytes + child->weight_bytes, MAX_SIZE);
    parent->is_trained |= child->is_trained;
    parent->embeds |= child->embeds;
    parent->is_convolutional |= child->is_convolutional;
    parent->width = parent->width != 0 ? parent->width : child->width;
}

static void note_calls(Node *nodes, const Draft *draft, RequestRange pass) {
    const Module *modules = draft->facts->modules.items;
    uint32_t previous_end = 0;
    for (uint32_t i = 0; i < pass.end; i++) {
        if (!is_traced(request_at(draft->run, i)) ||
            draft->lives.items[i].made_in != PHASE_FORWARD) {
            continue;
        }
        for (ModuleId id = draft->modules.items[i];
             id != 0 && (i >= pass.first || !nodes[id].has_run); id = modules[id].parent) {
            Node *node = &nodes[id];
            node->has_run = true;
            if (i >= pass.first && (!was_called(node) || node->call.end == previous_end)) {
                node->call = (RequestRange){was_called(node) ? node->call.first : i, i + 1};
            }
        }
        previous_end = i + 1;
    }
    for (ModuleId id = draft->modules.items[draft->failed]; id != 0; id = modules[id].parent) {
        nodes[id].is_cut = nodes[id].call.end == pass.end;
    }
}

Node *outline_model(Arena *arena, const Draft *draft, RequestRange pass) {
    const ProgramFacts *facts = draft->facts;
    Node *nodes = NEW_ARRAY(arena, Node, facts->modules.count);
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *weight = &facts->weights.items[i];
        if (!weight->is_buffer && weight->device == draft->device.number) {
            note_weight(&nodes[weight->module], weight);
        }
    }
    for (ModuleId id = (ModuleId)facts->modules.count; id-- > 1;) {
        nodes[id].embeds |= is_of_kind(&facts->modules.items[id], "Embedding");
        nodes[id].count++;
        add_to_parent(&nodes[facts->modules.items[id].parent], &nodes[id], id);
    }
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        const Module *module = &facts->modules.items[id];
        nodes[id].is_in_block = module->is_block || nodes[module->parent].is_in_block;
    }
    note_calls(nodes, draft, pass);
    return nodes;
}

bool is_as_wide_as_vocabulary(const Draft *draft, const Weight *weight) {
    const ProgramFacts *facts = draft->facts;
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *table = &facts->weights.items[i];
        if (table->module != 0 && is_of_kind(&facts->modules.items[table->module], "Embedding") &&
            table->shape.sizes[0] == weight->shape.sizes[0] &&
            table->shape.sizes[0] > table->shape.sizes[1]) {
            return true;
        }
    }
    return false;
}
