#include "changes/kinds/editors.h"

/* Only a capture that ran out of memory is given one. */
void empty_cache_before_capture(Editor *editor) {
    const Workload *workload = &editor->run->workload;
    for (size_t i = workload->failures.count; i-- > 0;) {
        const FailedRequest *failure = &workload->failures.items[i];
        PoolId pool = workload->routes.items[failure->route].pool;
        if (!pool_is_private(pool)) {
            continue;
        }
        Moment start = failure->moment;
        for (size_t k = workload->requests.count; k-- > 0;) {
            const Request *request = &workload->requests.items[k];
            if (!request->older && request->born < start) {
                if (!pool_equal(workload->routes.items[request->route].pool, pool)) {
                    break;
                }
                start = request->born;
            }
        }
        VEC_PUSH(editor->edit->arena, &editor->edit->flushes, (Flush){start - 1, {0}});
        return;
    }
}
