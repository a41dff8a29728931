/* What a round of a loop keeps is freed at its end, and a block that grows keeps its first size. */
#include "changes/kinds/editors.h"
#include "program/timeline/size_counts.h"

/* NULL if nothing is kept. */
static const Request *largest_kept(const Editor *editor) {
    const Growths *growths = editor->account->growths;
    const Request *largest = NULL;
    for (size_t i = 0; i < growths->kept.count; i++) {
        const Request *request = request_at(editor->run, growths->kept.items[i].request);
        largest = !largest || request->size > largest->size ? request : largest;
    }
    return largest;
}

/* Whether what piles up is the graphs of calls whose losses are summed for one backward pass. */
static bool awaits_backward(const Editor *editor, const Request *kept) {
    const Program *program = editor->program;
    uint32_t index = kept->older ? NO_INDEX : visit_of_moment(program, kept->born);
    if (index == NO_INDEX || visit_at(program, index)->phase != PHASE_FORWARD) {
        return false;
    }
    const Visit *call = visit_at(program, index);
    const Pass *pass = pass_before(program, kept->born + 1);
    bool is_used = pass && pass->backward != NO_INDEX && !pass_is_cut(program, pass);
    return !is_used && backward_was_to_come(editor, call);
}

static void describe(Editor *editor, const Request *largest) {
    const Attribution *attribution = editor->account->attribution;
    const StackCues *cues = cues_of_stack(editor, largest->stack);
    bool is_librarys = attribution->sites.items[site_of(attribution, largest)].package != NULL;
    /* Trainer has an option for what it gathers itself, but not for what a callback does. */
    bool is_callbacks = uses_framework(cues->frameworks, FRAMEWORK_TRAINER) && !is_librarys;
    /* A library's line only makes the block. The user's call of the library is where it is kept. */
    editor->clues.line = is_librarys ? cues->caller : 0;
    editor->clues.frameworks = cues->frameworks;
    editor->clues.is_withheld = awaits_backward(editor, largest);
    if (evaluation_gathers(editor) && !is_callbacks) {
        editor->clues.way = WAY_GATHERED;
    } else if (editor->account->growths->leaks.count == 0) {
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
