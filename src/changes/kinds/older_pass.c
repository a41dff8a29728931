/* A recording that began late may hold the activations of a pass that it does not show. They have
 * no stacks, so they fare as those of their size do in a pass that it does show. */
#include "changes/kinds/editors.h"
#include "program/timeline/size_counts.h"

typedef struct {
    SizeCounts kept;
    SizeCounts dropped;
    SizeCounts owed;      /* by size: the part of a block, in units of `kept`, that is yet to go */
    double dropped_share; /* of all the bytes, for sizes that the example lacks */
    double owed_bytes;
} Example;

static Example learn(Arena *arena, const Editor *editor, RequestRange range, Moment end) {
    SizeCounts none = {.ids = {.arena = arena}};
    Example example = {none, none, none};
    double kept_bytes = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(editor->run, i);
        if (is_routine(editor->program, i) && request->freed > end + 1) {
            bool is_dropped =
                edited_factor(editor->edit, i) == 0 || edited_free(editor->edit, i) <= end + 1;
            ++*size_count_of(&example.kept, request->size);
            *size_count_of(&example.dropped, request->size) += is_dropped;
            kept_bytes += (double)request->size;
            example.dropped_share += is_dropped ? (double)request->size : 0;
        }
    }
    example.dropped_share /= kept_bytes > 0 ? kept_bytes : 1;
    return example;
}

static bool goes_too(Example *example, int64_t size) {
    int64_t kept = size_count(&example->kept, size);
    if (kept == 0) {
        example->owed_bytes += example->dropped_share * (double)size;
        bool goes = example->owed_bytes * 2 > (double)size;
        example->owed_bytes -= goes ? (double)size : 0;
        return goes;
    }
    int64_t *owed = size_count_of(&example->owed, size);
    *owed += size_count(&example->dropped, size);
    bool goes = *owed * 2 > kept;
    *owed -= goes ? kept : 0;
    return goes;
}

void edit_older_pass_like(Editor *editor, RequestRange range, Moment end, Answer trains) {
    if (editor->program->history == HISTORY_WHOLE) {
        return;
    }
    Arena *scratch = arena_new(editor->scratch);
    Example example = learn(scratch, editor, range, end);
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (!is_older_activation(editor, i)) {
            continue;
        }
        Answer is_consumed = answer_of(editor->program->lives[i].freed_in == PHASE_BACKWARD);
        if ((trains == ANSWER_UNKNOWN || trains == is_consumed) &&
            goes_too(&example, request_at(editor->run, i)->size)) {
            edit_scale(editor->edit, i, 0);
        }
    }
    arena_free(scratch);
}
