#include "support/script.h"

#include "load/finish.h"

#include <stdlib.h>
#include <string.h>

#define SEGMENT_SIZE (1024 * GIB)
#define SEGMENT_START ((uint64_t)SEGMENT_SIZE)

static StackId stack_from(Script *script, const char *text) {
    Symbols *symbols = &script->snapshot->symbols;
    IndexVec frames = {0};
    while (*text) {
        size_t file_length = strcspn(text, ":");
        char *function;
        Frame frame = {.file = symbols_add_string(symbols, text, file_length),
                       .line = (uint32_t)strtoul(text + file_length + 1, &function, 10)};
        size_t length = strcspn(++function, " ");
        frame.function = symbols_add_string(symbols, function, length);
        VEC_PUSH(script->snapshot->arena, &frames, symbols_add_frame(symbols, frame));
        text = function + length + (function[length] == ' ');
    }
    return symbols_add_stack(symbols, frames.items, frames.count);
}

static void add_event(Script *script, Action action, uint64_t address, int64_t size,
                      const char *stack) {
    Event event = {.address = address,
                   .size = size,
                   .time_us = (int64_t)script->events.count,
                   .stack = *stack ? stack_from(script, stack) : 0,
                   .action = action};
    VEC_PUSH(script->snapshot->arena, &script->events, event);
}

Script script_new(Arena *arena) {
    Script script = {snapshot_new(arena), .next_address = SEGMENT_START};
    add_event(&script, ACTION_SEGMENT_ALLOC, SEGMENT_START, SEGMENT_SIZE, "");
    return script;
}

size_t script_alloc(Script *script, int64_t size, const char *stack) {
    add_event(script, ACTION_ALLOC, script->next_address, size, stack);
    VEC_PUSH(script->snapshot->arena, &script->blocks,
             (Block){script->next_address, size, size, VEC_LAST(&script->events).stack});
    script->next_address += (uint64_t)size;
    return script->blocks.count - 1;
}

void script_free(Script *script, size_t block, const char *stack) {
    Block *freed = &script->blocks.items[block];
    add_event(script, ACTION_FREE_REQUESTED, freed->address, freed->size, stack);
    add_event(script, ACTION_FREE_COMPLETED, freed->address, freed->size, stack);
    freed->size = 0;
}

void script_scratch(Script *script, int64_t size, const char *stack) {
    script_free(script, script_alloc(script, size, stack), stack);
}

void script_oom(Script *script, int64_t size, const char *stack) {
    add_event(script, ACTION_OOM, 0, size, stack);
}

size_t script_infer(Script *script, const char *caller) {
    Arena *arena = script->snapshot->arena;
    const char *second_layer = arena_printf(arena, "net.py:3:forward %s", caller);
    size_t hidden =
        script_alloc(script, 2 * MIB, arena_printf(arena, "net.py:2:forward %s", caller));
    size_t result = script_alloc(script, MIB, second_layer);
    script_free(script, hidden, second_layer);
    return result;
}

/* With Python's frames alone, the backward pass has no stack. */
size_t script_passes(Script *script, int64_t gradient_size) {
    size_t hidden = script_alloc(script, 2 * MIB, "net.py:2:forward train.py:10:main");
    size_t result = script_alloc(script, MIB, "net.py:3:forward train.py:10:main");
    size_t gradient = script_alloc(script, gradient_size, "");
    script_free(script, result, "");
    script_free(script, hidden, "");
    return gradient;
}

void script_update(Script *script, size_t gradient) {
    script_scratch(script, MIB, TORCH "optim/adam.py:1:step train.py:12:main");
    script_free(script, gradient, TORCH "optim/optimizer.py:1:zero_grad train.py:13:main");
}

void script_step(Script *script) {
    script_update(script, script_passes(script, MIB));
}

const DeviceStudy *script_study(Script *script) {
    Arena *arena = script->snapshot->arena;
    Device *device = snapshot_device(script->snapshot, 0);
    device->events = trace_new(arena, &script->events);
    VEC_PUSH(arena, &device->segments, (Segment){SEGMENT_START, SEGMENT_SIZE});
    for (size_t i = 0; i < script->blocks.count; i++) {
        if (script->blocks.items[i].size > 0) {
            VEC_PUSH(arena, &device->blocks, script->blocks.items[i]);
        }
    }
    snapshot_finish(script->snapshot);
    StudyOptions options = DEFAULT_STUDY_OPTIONS;
    options.figures_only = true;
    return study_new(arena, script->snapshot, "script", &options)->devices.items;
}
