/* The pickle virtual machine's state, and the operations on it that opcodes share.
 *
 * A list or dict sits on the stack as an open value while opcodes fill it, and is sealed into an
 * ordinary one as soon as it is known to be complete. In an open value `count` is its memo index
 * plus one, and `bits` its place in `fillings` plus one; either is 0 for none. (An open
 * object has the `bits` of a VALUE_OPAQUE.) The memo refers to
 * an open value by its position on the stack. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_MACHINE_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_MACHINE_H

#include "load/pickle/pickle_patterns.h"

typedef struct {
    size_t position; /* on the stack */
    int64_t offset;  /* in the file */
} Mark;

typedef struct {
    Arena *arena;
    Reader *reader;
    Store *store;
    ValueVec stack;
    VEC(Mark) marks;
    Memo memo;
    VEC(ValueVec) fillings; /* the items of open containers */
    IndexVec spare_fillings;
    StackRuns stack_runs;
    Patterns patterns;
} Machine;

_Noreturn void machine_fail(const Machine *machine, const char *problem);

static inline bool is_open(Value value) {
    return value.kind >= VALUE_OPEN_LIST;
}

static inline void machine_push(Machine *machine, Value value) {
    VEC_PUSH(machine->arena, &machine->stack, value);
}

static inline void machine_open(Machine *machine, ValueKind kind) {
    machine_push(machine, (Value){.kind = kind});
}

/* The position of the lowest of the top `count` values, none of which is then a run of entries. */
size_t machine_top(Machine *machine, size_t count);

/* Removes the values from `position` up. They stay readable until the next push. */
Items machine_pop_from(Machine *machine, size_t position);
Items machine_pop(Machine *machine, size_t count);
Items machine_pop_to_mark(Machine *machine);
void machine_mark(Machine *machine);

/* Adds items to the container on top of the stack, which must be of the open kind given. */
void machine_fill(Machine *machine, ValueKind kind, Items items);
/* SETITEMS. */
void machine_set_batch(Machine *machine);
/* Whether the first batch of a dict is one of PyTorch's records, to which nothing more is added. */
bool is_whole_record(Items pairs);

/* An object becomes a dict or a list if it is given items. Otherwise it stays inert, and only keeps
 * the parts that it was to be made from, and its state, since a snapshot may be among them. */
void machine_open_object(Machine *machine, Items parts);
/* BUILD. */
void machine_build(Machine *machine);

void machine_memo_put(Machine *machine, uint64_t index);
Value machine_memo_resolve(Machine *machine, Value entry);

static inline void machine_memo_get(Machine *machine, uint64_t index) {
    Value value = memo_get(&machine->memo, index);
    machine_push(machine, is_open(value) ? machine_memo_resolve(machine, value) : value);
}

#endif
