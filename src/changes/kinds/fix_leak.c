#include "changes/kinds/editors.h"

/* A library's line only makes the block. The user's call of the library is where it is kept. */
static FrameId line_that_keeps(const Editor *editor) {
    const Attribution *attribution = editor->account->attribution;
    const Growths *growths = editor->account->growths;
    const Request *largest = NULL;
    for (size_t i = 0; i < growths->kept.count; i++) {
        const Request *request = request_at(editor->run, growths->kept.items[i].request);
        largest = !largest || request->size > largest->size ? request : largest;
    }
    bool is_librarys = largest && attribution->sites.items[site_of(attribution, largest)].package;
    return is_librarys ? cues_of_stack(editor, largest->stack)->caller : 0;
}

static void shrink_to(Editor *editor, uint32_t tensor, int64_t size, int64_t first_size) {
    edit_scale(editor->edit, tensor, size > first_size ? (double)first_size / (double)size : 1);
}

void fix_leaks(Editor *editor) {
    const Growths *growths = editor->account->growths;
    editor->clues.line = line_that_keeps(editor);
    editor->clues.way = growths->leaks.count == 0 ? WAY_PILE_UP : WAY_USUAL;
    KeyIds growing_stacks = {.arena = editor->scratch};
    NumberVec first_sizes = {0};
    for (size_t i = 0; i < growths->kept.count; i++) {
        KeptBlock kept = growths->kept.items[i];
        if (kept.first_size == 0) {
            edit_free_at(editor->edit, kept.request, kept.round_end);
            continue;
        }
        shrink_to(editor, kept.request, request_at(editor->run, kept.request)->size,
                  kept.first_size);
        if (key_id(&growing_stacks, request_at(editor->run, kept.request)->stack) ==
            first_sizes.count) {
            VEC_PUSH(editor->scratch, &first_sizes, kept.first_size);
        }
    }
    for (size_t i = 0; i < editor->run->workload.failures.count; i++) {
        const FailedRequest *failure = &editor->run->workload.failures.items[i];
        uint32_t id = key_lookup(&growing_stacks, failure->stack);
        if (id != NO_INDEX) {
            shrink_to(editor, tensor_of_failure(editor->run, i), failure->size,
                      first_sizes.items[id]);
        }
    }
}
