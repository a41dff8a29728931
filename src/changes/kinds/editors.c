#include "changes/kinds/editors.h"

#include "base/text.h"

enum {
    /* A block is read by the next operator, and often by one more, as with a residual sum. */
    CONSUMERS = 2,
    /* Blocks below this part of its size are statistics or masks, and no sign of a new operator. */
    SMALL_FRACTION = 8,
    /* A layer seldom has more requests, and the search stays short. */
    MOST_REQUESTS_AHEAD = 32,
};

Moment end_of_use(const Editor *editor, uint32_t request, uint32_t end_request, Moment latest) {
    int64_t size = request_at(editor->run, request)->size;
    int made = 0;
    uint32_t end = (uint32_t)min_size(end_request, (size_t)request + MOST_REQUESTS_AHEAD);
    for (uint32_t i = request + 1; i < end; i++) {
        const Request *later = request_at(editor->run, i);
        made += !later->older && later->size * SMALL_FRACTION >= size;
        if (made > CONSUMERS) {
            return later->born;
        }
    }
    return end == end_request ? latest : request_at(editor->run, end)->born;
}

Moment end_of_saved(const Editor *editor, const Pass *pass, uint32_t request, uint32_t end_request,
                    Moment latest) {
    if (!has_role(editor->account, request, TENSOR_CAST) ||
        has_role(editor->account, request, TENSOR_UNCACHED)) {
        return end_of_use(editor, request, end_request, latest);
    }
    bool is_cut = visit_at(editor->program, pass->end_visit - 1)->is_cut;
    return is_cut || editor->program->lives[request].is_cached_cast
               ? NEVER
               : pass_moments(editor->program, pass).last + 1;
}

bool uses_autocast(const Editor *editor) {
    const char *precision = setup_of(editor)->precision;
    for (uint32_t i = 0; i < editor->account->tensors.count; i++) {
        if (has_role(editor->account, i, TENSOR_CAST)) {
            return true;
        }
    }
    return precision && text_equal(precision, "mixed");
}

bool evaluation_gathers(const Editor *editor) {
    const Growths *growths = editor->account->growths;
    double balance = 0;
    for (size_t i = 0; i < growths->kept.count; i++) {
        const Request *request = request_at(editor->run, growths->kept.items[i].request);
        bool is_gathered = stage_of_moment(editor->program, request->born) == STAGE_EVALUATION;
        balance += (double)(is_gathered ? request->size : -request->size);
    }
    return balance > 0;
}

Frameworks frameworks_of_model(const Editor *editor) {
    Frameworks frameworks = 0;
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (has_role(editor->account, i, TENSOR_SAVED)) {
            frameworks |= cues_of_stack(editor, request_at(editor->run, i)->stack)->frameworks;
        }
    }
    return frameworks != 0 ? frameworks : editor->program->cues->frameworks;
}

bool shows_frame(const Editor *editor, const char *path, const char *function) {
    const Symbols *symbols = &editor->program->recording->snapshot->symbols;
    for (FrameId id = 1; id < interner_count(&symbols->frames); id++) {
        const FrameInfo *frame = &editor->account->attribution->frames[id];
        if (is_python_role(frame->role) && starts_with(frame->package_path, path) &&
            starts_with(string_of(symbols, frame_of(symbols, id)->function), function)) {
            return true;
        }
    }
    return false;
}

bool has_batch_norm(const Editor *editor) {
    const ProgramFacts *facts = &editor->program->recording->snapshot->facts;
    for (size_t i = 0; i < facts->modules.count; i++) {
        const char *name = facts->modules.items[i].torch_class;
        if (name && (starts_with(name, "BatchNorm") || text_equal(name, "SyncBatchNorm"))) {
            return true;
        }
    }
    return shows_frame(editor, "torch/nn/modules/batchnorm.py", "forward");
}

void scale_all(Editor *editor, Scaling scaling, double factor) {
    for (uint32_t i = 0; i < editor->account->tensors.count; i++) {
        if (scales_with(editor->account, i, scaling)) {
            editor->edit->factors[scaling] *= factor;
            return;
        }
    }
}

const Pass *pass_before(const Program *program, Moment moment) {
    size_t visits = COUNT_BELOW(&program->visits, moments.first, moment);
    size_t passes = COUNT_BELOW(&program->passes, first_visit, (int64_t)visits);
    return passes > 0 ? &program->passes.items[passes - 1] : NULL;
}
