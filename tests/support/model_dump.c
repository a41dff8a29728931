#include "support/model_dump.h"

#include "render/write/out.h"
#include "support/harness.h"

static void dump_stack(Out *out, const Symbols *symbols, StackId id) {
    Stack stack = stack_of(symbols, id);
    for (size_t i = 0; i < stack.depth; i++) {
        const Frame *frame = frame_of(symbols, stack.frames[i]);
        out_format(out, " %s:%u:%s", string_of(symbols, frame->file), frame->line,
                   string_of(symbols, frame->function));
    }
    out_raw(out, "\n");
}

static void dump_device(Out *out, const Symbols *symbols, const Device *device) {
    for (size_t i = 0; i < device->events.count; i++) {
        Event event = trace_event(&device->events, i);
        const Context *context = context_of(symbols, event.context);
        out_format(out, "%" PRId64 " %" PRId64 " ", context->stream, context->pool.user);
        out_format(out, "%s %" PRIx64 " %" PRId64 " %" PRId64 " %s %s", action_name(event.action),
                   event.address, event.size, event.time_us, string_of(symbols, context->metadata),
                   string_of(symbols, context->compile_context));
        dump_stack(out, symbols, event.stack);
    }
    for (size_t i = 0; i < device->blocks.count; i++) {
        const Block *block = &device->blocks.items[i];
        out_format(out, "block %" PRIx64 " %" PRId64 " %" PRId64, block->address, block->size,
                   block->requested);
        dump_stack(out, symbols, block->stack);
    }
}

const char *dump_model(Arena *arena, Bytes input, LoadOptions options) {
    Arena *scratch = arena_new(arena);
    Loaded loaded;
    Error error = {0};
    try_load(scratch, input, options, &loaded, &error);
    assert_string_equal(error.message, "");
    const Snapshot *snapshot = loaded.snapshots.items[0];
    Out out = {.arena = arena};
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        dump_device(&out, &snapshot->symbols, &snapshot->devices.items[i]);
    }
    for (size_t i = 0; i < snapshot->settings.count; i++) {
        out_format(&out, "%s=%s\n", snapshot->settings.items[i].name,
                   snapshot->settings.items[i].value);
    }
    out_format(&out, "%zu annotations", snapshot->annotations.count);
    out_bytes(&out, "", 1);
    arena_free(scratch);
    return out.buffer.items;
}
