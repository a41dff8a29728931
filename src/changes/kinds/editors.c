#include "changes/kinds/editors.h"

Moment end_of_use(const Editor *editor, uint32_t request, uint32_t end_request, Moment latest) {
    enum { CONSUMERS = 2, MOST_REQUESTS_AHEAD = 32 };
    int64_t size = request_at(editor->run, request)->size;
    int made = 0;
    uint32_t end = (uint32_t)min_size(end_request, (size_t)request + MOST_REQUESTS_AHEAD);
    for (uint32_t i = request + 1; i < end; i++) {
        const Request *later = request_at(editor->run, i);
        made += !later->older && later->size * 8 >= size;
        if (made > CONSUMERS) {
            return later->born;
        }
    }
    return end == end_request ? latest : request_at(editor->run, end)->born;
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
