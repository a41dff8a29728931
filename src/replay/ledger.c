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
    Arena *arena;
    Arena *scratch;
    History *history;
    Account accounts[CATEGORY_COUNT];
    KeyIds keys;
    IndexVec newest;   /* by key id */
    IndexVec previous; /* by allocation: the one before it with the same key */
    int64_t total;
    Moment now;
} Ledger;

static Category category_of(const Ledger *ledger, ContextId context) {
    return (Category)context_of(&ledger->history->snapshot->symbols, context)->category;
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

static uint32_t put(Ledger *ledger, Allocation allocation) {
    AllocationVec *allocations = &ledger->history->allocations;
    uint32_t index = (uint32_t)allocations->count;
    allocation.requested = allocation.size;
    allocation.born = ledger->now;
    allocation.freed = NEVER;
    allocation.released = NEVER;
    Account *account = &ledger->accounts[category_of(ledger, allocation.context)];
    IndexVec *list = allocation.older ? &account->older : &account->recent;
    VEC_PUSH(ledger->scratch, list, index);
    VEC_PUSH(ledger->scratch, &ledger->previous, NO_INDEX);
    VEC_PUSH(ledger->arena, allocations, allocation);
    ledger->total = add_checked(ledger->total, allocation.size);
    return index;
}

static uint32_t put_event(Ledger *ledger, const Event *event) {
    uint32_t index = put(ledger, (Allocation){.address = event->address,
                                              .size = event->size,
                                              .stack = event->stack,
                                              .context = event->context});
    uint32_t *newest = newest_like(ledger, event);
    ledger->previous.items[index] = *newest;
    *newest = index;
    return index;
}

static void end_allocation(Ledger *ledger, Allocation *allocation) {
    allocation->freed = ledger->now;
    allocation->released = ledger->now;
    ledger->total -= allocation->size;
}

/* Returns the bytes that `list` could not supply. */
static int64_t take_from(Ledger *ledger, IndexVec *list, int64_t bytes) {
    while (bytes > 0 && list->count > 0) {
        Allocation *newest = &ledger->history->allocations.items[list->items[--list->count]];
        if (newest->freed != NEVER) {
            continue;
        }
        end_allocation(ledger, newest);
        bytes -= newest->size;
        if (bytes < 0) {
            Allocation rest = *newest;
            rest.size = -bytes;
            rest.is_amount = true;
            put(ledger, rest);
        }
    }
    return bytes;
}

static void take_amount(Ledger *ledger, Category category, int64_t bytes) {
    Account *account = &ledger->accounts[category];
    take_from(ledger, &account->recent, take_from(ledger, &account->older, bytes));
}

static uint32_t take_event(Ledger *ledger, const Event *event) {
    Allocation *allocations = ledger->history->allocations.items;
    uint32_t *newest = newest_like(ledger, event);
    while (*newest != NO_INDEX && allocations[*newest].freed != NEVER) {
        *newest = ledger->previous.items[*newest];
    }
    if (*newest == NO_INDEX || allocations[*newest].size != event->size) {
        take_amount(ledger, category_of(ledger, event->context), event->size);
        return NO_INDEX;
    }
    end_allocation(ledger, &allocations[*newest]);
    return *newest;
}

/* Makes the total agree with the allocator's own, which also counts what the profiler missed. */
static void reconcile(Ledger *ledger, int64_t logged) {
    if (logged > ledger->total) {
        put(ledger, (Allocation){.size = logged - ledger->total,
                                 .older = ledger->now == START,
                                 .is_amount = true});
    } else if (logged != UNKNOWN && logged < ledger->total) {
        take_amount(ledger, CATEGORY_UNKNOWN, ledger->total - logged);
    }
}

/* With no logged total, the start holds at least enough that no category ever falls below zero. */
static void cover_deficits(Ledger *ledger) {
    const Device *device = ledger->history->device;
    int64_t levels[CATEGORY_COUNT] = {0};
    Allocation deficits[CATEGORY_COUNT] = {0};
    int64_t all_sizes = 0;
    const EventVec *lists[] = {&device->preexisting, &device->events};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const Event *event = &lists[list]->items[i];
            Category category = category_of(ledger, event->context);
            all_sizes = add_checked(all_sizes, event->size);
            levels[category] += signed_size(event);
            deficits[category].size = max_i64(deficits[category].size, -levels[category]);
            deficits[category].context = event->context;
        }
    }
    for (Category category = 0; category < CATEGORY_COUNT; category++) {
        if (deficits[category].size > 0) {
            deficits[category].older = true;
            deficits[category].is_amount = true;
            put(ledger, deficits[category]);
        }
    }
}

static void open_ledger(Ledger *ledger) {
    History *history = ledger->history;
    const Device *device = history->device;
    LoggedTotals first =
        device->logged.count > 0 ? device->logged.items[0] : (LoggedTotals){UNKNOWN, UNKNOWN};
    ledger->now = START;
    for (size_t i = 0; i < device->preexisting.count; i++) {
        put_event(ledger, &device->preexisting.items[i]);
    }
    if (first.allocated != UNKNOWN) {
        reconcile(ledger, max_i64(first.allocated - signed_size(&device->events.items[0]), 0));
    } else {
        cover_deficits(ledger);
        history->gaps.start_is_lower_bound = device->logged.count > 0;
    }
    history->knows[MEASURE_RESERVED] = first.reserved != UNKNOWN;
    set_reserved(ledger->arena, history, START, first.reserved);
}

void replay_ledger(Arena *arena, History *history) {
    const Device *device = history->device;
    Arena *scratch = arena_new(arena);
    Ledger ledger = {arena, scratch, history, .keys = {.arena = scratch}};
    open_ledger(&ledger);
    for (ledger.now = 0; ledger.now < history_end(history); ledger.now++) {
        const Event *event = &device->events.items[ledger.now];
        uint32_t owner = NO_INDEX;
        if (signed_size(event) != 0) {
            owner = event->action == ACTION_ALLOC ? put_event(&ledger, event)
                                                  : take_event(&ledger, event);
            history->has_addresses |= event->address != 0;
        }
        history->owners[ledger.now] = owner;
        if (device->logged.count > 0) {
            LoggedTotals logged = device->logged.items[ledger.now];
            reconcile(&ledger, logged.allocated);
            if (logged.reserved != UNKNOWN) {
                set_reserved(arena, history, ledger.now, logged.reserved);
            }
        }
    }
    arena_free(scratch);
}
