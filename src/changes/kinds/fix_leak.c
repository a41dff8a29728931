/* What a round of a loop keeps is freed at its end, and a block that grows keeps its first size. */
#include "changes/kinds/editors.h"
#include "program/timeline/graphs.h"
#include "program/timeline/size_counts.h"

/* The earliest of the largest. */
static uint32_t largest_kept(const Editor *editor) {
    const Growths *growths = editor->account->growths;
    uint32_t largest = growths->kept.items[0].request;
    for (size_t i = 1; i < growths->kept.count; i++) {
        uint32_t request = growths->kept.items[i].request;
        bool is_larger =
            request_at(editor->run, request)->size > request_at(editor->run, largest)->size;
        largest = is_larger ? request : largest;
    }
    return largest;
}

/* Without any, what piles up may be graphs that are waiting for the first. */
static bool shows_backward(const Program *program) {
    for (size_t i = 0; i < program->visits.count; i++) {
        if (visit_at(program, i)->phase == PHASE_BACKWARD) {
            return true;
        }
    }
    return false;
}

static void describe(Editor *editor, uint32_t index) {
    const Request *largest = request_at(editor->run, index);
    const Attribution *attribution = editor->account->attribution;
    const StackCues *cues = cues_of_stack(editor, largest->stack);
    bool is_librarys = attribution->sites.items[site_of(attribution, largest)].package != NULL;
    /* Trainer has an option for what it gathers itself, but not for what a callback does. */
    bool is_callbacks = uses_framework(cues->frameworks, FRAMEWORK_TRAINER) && !is_librarys;
    /* A library's line only makes the block. The user's call of the library is where it is kept. */
    editor->clues.line = is_librarys ? cues->caller : 0;
    editor->clues.frameworks = cues->frameworks;
    /* Graphs pile up too where the losses of several calls are summed for one backward pass. */
    editor->clues.is_withheld = editor->program->lives[index].freed_in == PHASE_BACKWARD ||
                                block_awaits_backward(editor->program, largest);
    if (evaluation_gathers(editor) && !is_callbacks) {
        editor->clues.way = WAY_GATHERED;
    } else if (editor->account->growths->leaks.count == 0 || !shows_backward(editor->program)) {
        editor->clues.way = WAY_PILE_UP;
    }
}

/* The last and largest of the blocks that a line replaces may go before its round ends, and a
 * failed one is never made. So all that the line asks for is shrunk. */
static void shrink_growing_blocks(Editor *editor, const SizeCounts *first_sizes) {
    for (uint32_t i = 0; i < editor->account->tensors.count; i++) {
        int64_t first_size = size_count(first_sizes, stack_of_tensor(editor->run, i));
        int64_t size = size_of_tensor(editor->run, i);
        if (first_size > 0 && size > first_size) {
            edit_scale(editor->edit, i, (double)first_size / (double)size);
        }
    }
}

void fix_leaks(Editor *editor) {
    const Growths *growths = editor->account->growths;
    if (growths->kept.count == 0) {
        return;
    }
    describe(editor, largest_kept(editor));
    SizeCounts first_sizes = {.ids = {.arena = editor->scratch}}; /* by stack */
    for (size_t i = 0; i < growths->kept.count; i++) {
        KeptBlock kept = growths->kept.items[i];
        if (kept.first_size == 0) {
            edit_free_at(editor->edit, kept.request, kept.round_end);
        } else {
            int64_t *size =
                size_count_of(&first_sizes, request_at(editor->run, kept.request)->stack);
            *size = max_i64(*size, kept.first_size);
        }
    }
    shrink_growing_blocks(editor, &first_sizes);
}
