/* Profiler exports log amounts, with or without addresses. A free is matched with the newest live
 * allocation of its address, or else of its size. What cannot be matched is taken out of the other
 * bytes of its category, and what is left of those carries on as a plain amount. So the totals are
 * always exact, and lifetimes are right wherever the file allows. */
#include "replay/stages.h"

typedef struct {
    IndexVec older; /* live allocations, newest last; freed ones are dropped when met */
    IndexVec recent;
} Account;

typedef struct {
    Replay *replay;
    Arena *scratch;
    Recording *recording;
    Account accounts[CATEGORY_COUNT];
    KeyIds keys;
    IndexVec newest;   /* by key id */
    IndexVec previous; /* by allocation: the one before it with the same key */
    int64_t total;
    Moment now;
} Ledger;

static Category category_of(const Ledger *ledger, ContextId context) {
    return (Category)context_of(&ledger->recording->snapshot->symbols, context)->category;
}

static int64_t signed_size(const Event *event) {
    return event->action == ACTION_ALLOC  ? event->size
           : event->action == ACTION_FREE ? -event->size
                                          : 0;
}

static uint32_t *newest_like(Ledger *ledger, const Event *event) {
    uint64_t by_size =
        ~((uint64_t)event->size * CATEGORY_COUNT + category_of(ledger, event->context));
    uint32_t id = key_id(&ledger->keys, event->address != 0 ? event->address : by_size);
    if (id == ledger->newest.count) {
        VEC_PUSH(ledger->scratch, &ledger->newest, NO_INDEX);
    }
    return &ledger->newest.items[id];
}

static uint32_t put(Ledger *ledger, Request request, uint64_t address) {
    uint32_t index = (uint32_t)ledger->replay->workload->requests.count;
    Request *added =
        replay_add(ledger->replay, request.size, request.context, ledger->now, address);
    added->stack = request.stack;
    added->older = request.older;
    added->is_amount = request.is_amount;
    Account *account = &ledger->accounts[category_of(ledger, request.context)];
    IndexVec *list = request.older ? &account->older : &account->recent;
    VEC_PUSH(ledger->scratch, list, index);
    VEC_PUSH(ledger->scratch, &ledger->previous, NO_INDEX);
    ledger->total = add_checked(ledger->total, request.size);
    return index;
}

static uint32_t put_event(Ledger *ledger, const Event *event) {
    Request request = {.size = event->size, .stack = event->stack, .context = event->context};
    uint32_t index = put(ledger, request, event->address);
    uint32_t *newest = newest_like(ledger, event);
    ledger->previous.items[index] = *newest;
    *newest = index;
    return index;
}

static void end_request(Ledger *ledger, Request *request) {
    request->freed = ledger->now;
    request->released = ledger->now;
    ledger->total -= request->size;
}

/* Returns the bytes that `list` could not supply. */
static int64_t take_from(Ledger *ledger, IndexVec *list, int64_t bytes) {
    while (bytes > 0 && list->count > 0) {
        uint32_t index = list->items[--list->count];
        Request *newest = &ledger->replay->workload->requests.items[index];
        if (newest->freed != NEVER) {
            continue;
        }
        end_request(ledger, newest);
        bytes -= newest->size;
        if (bytes < 0) {
            Request rest = *newest;
            rest.size = -bytes;
            rest.is_amount = true;
            put(ledger, rest, ledger->replay->placement->blocks.items[index].address);
        }
    }
    return bytes;
}

static void take_amount(Ledger *ledger, Category category, int64_t bytes) {
    Account *account = &ledger->accounts[category];
    take_from(ledger, &account->recent, take_from(ledger, &account->older, bytes));
}

static uint32_t take_event(Ledger *ledger, const Event *event) {
    Request *requests = ledger->replay->workload->requests.items;
    uint32_t *newest = newest_like(ledger, event);
    while (*newest != NO_INDEX && requests[*newest].freed != NEVER) {
        *newest = ledger->previous.items[*newest];
    }
    if (*newest == NO_INDEX || requests[*newest].size != event->size) {
        take_amount(ledger, category_of(ledger, event->context), event->size);
        return NO_INDEX;
    }
    end_request(ledger, &requests[*newest]);
    return *newest;
}

/* Makes the total agree with the allocator's own, which also counts what the profiler missed. */
static void reconcile(Ledger *ledger, int64_t logged) {
    if (logged > ledger->total) {
        put(ledger,
            (Request){
                .size = logged - ledger->total, .older = ledger->now == START, .is_amount = true},
            0);
    } else if (logged != UNKNOWN && logged < ledger->total) {
        take_amount(ledger, CATEGORY_UNKNOWN, ledger->total - logged);
    }
}

/* With no logged total, the start holds at least enough that no category ever falls below zero. */
static void cover_deficits(Ledger *ledger) {
    const Device *device = ledger->recording->device;
    int64_t levels[CATEGORY_COUNT] = {0};
    Request deficits[CATEGORY_COUNT] = {0};
    int64_t all_sizes = 0;
    size_t older = device->preexisting.count;
    for (size_t i = 0; i < older + device->events.count; i++) {
        Event event =
            i < older ? device->preexisting.items[i] : trace_event(&device->events, i - older);
        Category category = category_of(ledger, event.context);
        all_sizes = add_checked(all_sizes, event.size);
        levels[category] += signed_size(&event);
        deficits[category].size = max_i64(deficits[category].size, -levels[category]);
        deficits[category].context = event.context;
    }
    for (Category category = 0; category < CATEGORY_COUNT; category++) {
        if (deficits[category].size > 0) {
            deficits[category].older = true;
            deficits[category].is_amount = true;
            put(ledger, deficits[category], 0);
        }
    }
}

static void open_ledger(Ledger *ledger) {
    Recording *recording = ledger->recording;
    const Device *device = recording->device;
    LoggedTotals first =
        device->logged.count > 0 ? device->logged.items[0] : (LoggedTotals){UNKNOWN, UNKNOWN};
    ledger->now = START;
    for (size_t i = 0; i < device->preexisting.count; i++) {
        put_event(ledger, &device->preexisting.items[i]);
    }
    if (first.allocated != UNKNOWN) {
        Event event = recorded_event(recording, 0);
        reconcile(ledger, max_i64(first.allocated - signed_size(&event), 0));
    } else {
        cover_deficits(ledger);
        recording->gaps.start_is_lower_bound = device->logged.count > 0;
    }
    recording->run.knows[MEASURE_RESERVED] = first.reserved != UNKNOWN;
    staircase_set(ledger->replay->arena, &ledger->replay->placement->reserved, START,
                  first.reserved);
}

static uint32_t apply_event(Ledger *ledger, const Event *event) {
    if (signed_size(event) == 0) {
        VEC_PUSH(ledger->scratch, &ledger->replay->other_events, ledger->now);
        return NO_INDEX;
    }
    ledger->recording->has_addresses |= event->address != 0;
    return event->action == ACTION_ALLOC ? put_event(ledger, event) : take_event(ledger, event);
}

void replay_ledger(Replay *replay) {
    Recording *recording = replay->recording;
    Ledger ledger = {replay, replay->scratch, recording, .keys = {.arena = replay->scratch}};
    open_ledger(&ledger);
    for (ledger.now = 0; ledger.now < replay->workload->end; ledger.now++) {
        Event event = recorded_event(recording, ledger.now);
        recording->owners[ledger.now] = apply_event(&ledger, &event);
        if (recording->device->logged.count > 0) {
            LoggedTotals logged = recording->device->logged.items[ledger.now];
            reconcile(&ledger, logged.allocated);
            if (logged.reserved != UNKNOWN) {
                staircase_set(replay->arena, &replay->placement->reserved, ledger.now,
                              logged.reserved);
            }
        }
    }
}
