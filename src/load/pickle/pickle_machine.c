#include "load/pickle/pickle_machine.h"

#include "load/limits.h"
#include "load/pickle/pickle_opcodes.h"
#include "load/schema/records.h"

/* Picklers count memo indexes from zero, so a real one cannot be far beyond the bytes read. */
enum { MEMO_HEADROOM = 1 << 16 };

void machine_fail(const Machine *machine, const char *problem) {
    fail(STATUS_BAD_INPUT, "damaged pickle at byte %" PRId64 ": %s", reader_offset(machine->reader),
         problem);
}

/* Puts `sealed` in the place of the open value at `position`, there and in the memo. */
static inline void replace_open(Machine *machine, size_t position, Value sealed) {
    Value *open = &machine->stack.items[position];
    if (open->count != 0) {
        machine->memo.entries.items[open->count - 1] = memo_pack(&machine->memo, sealed);
    }
    *open = sealed;
}

static void seal(Machine *machine, size_t position) {
    Value open = machine->stack.items[position];
    Items items = {0};
    if (open.bits != 0) {
        ValueVec *filling = &machine->fillings.items[open.bits - 1];
        items = (Items){filling->items, filling->count};
        filling->count = 0;
        VEC_PUSH(machine->arena, &machine->spare_fillings, (uint32_t)open.bits);
    }
    bool is_list = open.kind == VALUE_OPEN_LIST;
    replace_open(machine, position,
                 is_list ? store_list(machine->store, items)
                         : record_or_dict(machine->store, items));
}

Items machine_pop_from(Machine *machine, size_t position) {
    ValueVec *stack = &machine->stack;
    for (size_t i = position; i < stack->count; i++) {
        if (is_open(stack->items[i])) {
            seal(machine, i);
        }
    }
    Items items = {stack->items + position, stack->count - position};
    stack->count = position;
    return items;
}

Items machine_pop(Machine *machine, size_t count) {
    return machine_pop_from(machine, machine_top(machine, count));
}

Items machine_pop_to_mark(Machine *machine) {
    if (machine->marks.count == 0) {
        machine_fail(machine, "an opcode lacks its mark");
    }
    return machine_pop_from(machine, machine->marks.items[--machine->marks.count].position);
}

static bool is_fresh(const Machine *machine, size_t position, ValueKind kind) {
    return machine->stack.items[position].kind == kind && machine->stack.items[position].bits == 0;
}

void machine_mark(Machine *machine) {
    int64_t offset = reader_offset(machine->reader);
    if (machine->marks.count >= MAX_NESTING) {
        fail_too_deep(offset);
    }
    VEC_PUSH(machine->arena, &machine->marks, (Mark){machine->stack.count, offset});
}

static ValueVec *filling_of(Machine *machine, Value *open) {
    if (open->bits == 0 && machine->spare_fillings.count > 0) {
        open->bits = machine->spare_fillings.items[--machine->spare_fillings.count];
    } else if (open->bits == 0) {
        VEC_PUSH(machine->arena, &machine->fillings, (ValueVec){0});
        open->bits = (int64_t)machine->fillings.count;
    }
    return &machine->fillings.items[open->bits - 1];
}

void machine_fill(Machine *machine, ValueKind kind, Items items) {
    Value *target = &machine->stack.items[machine_top(machine, 1)];
    if (target->kind == VALUE_OPAQUE) {
        return;
    }
    if (target->kind != kind) {
        /* Only a reference from within seals a container before it is complete. */
        machine_fail(machine, "it refers to itself, or adds items to the wrong kind of value");
    }
    if (kind == VALUE_OPEN_DICT && items.count % 2 != 0) {
        machine_fail(machine, "a key lacks its value");
    }
    ValueVec *filling = filling_of(machine, target);
    for (size_t i = 0; i < items.count; i++) {
        if (kind == VALUE_OPEN_LIST) {
            list_append(machine->arena, filling, items.items[i]);
        } else {
            VEC_PUSH(machine->arena, filling, items.items[i]);
        }
    }
}

static bool all_frames(Items items) {
    for (size_t i = 0; i < items.count; i++) {
        if (items.items[i].kind != VALUE_FRAME) {
            return false;
        }
    }
    return items.count > 0;
}

void machine_append_batch(Machine *machine) {
    Items items = machine_pop_to_mark(machine);
    size_t top = machine_top(machine, 1);
    if (is_fresh(machine, top, VALUE_OPEN_LIST) && items.count != PICKLE_BATCH &&
        all_frames(items)) {
        replace_open(machine, top, store_list(machine->store, items));
    } else {
        machine_fill(machine, VALUE_OPEN_LIST, items);
    }
}

static void check_record_size(const Machine *machine, Value record) {
    int64_t start = machine->marks.items[machine->marks.count].offset; /* the mark just popped */
    bool is_limited = record.kind == VALUE_EVENTS || record.kind == VALUE_BLOCKS;
    if (is_limited && reader_offset(machine->reader) - start > MAX_RECORD_SIZE) {
        fail_too_long("a trace entry or block", start);
    }
}

/* Records are sealed at once, not when their list takes them: the C++ pickler leaves a whole trace
 * on the stack until its end. */
void machine_set_batch(Machine *machine) {
    Items pairs = machine_pop_to_mark(machine);
    size_t top = machine_top(machine, 1);
    Value record;
    if (is_fresh(machine, top, VALUE_OPEN_DICT) && pairs.count % 2 == 0 &&
        pairs.count / 2 != PICKLE_BATCH && record_from_pairs(machine->store, pairs, &record)) {
        check_record_size(machine, record);
        replace_open(machine, top, record);
    } else {
        machine_fill(machine, VALUE_OPEN_DICT, pairs);
    }
}

static void prepare_memo_slot(Machine *machine, uint64_t index) {
    if (index > (uint64_t)reader_offset(machine->reader) + MEMO_HEADROOM || index >= UINT32_MAX) {
        machine_fail(machine, "a memo index is far beyond the size of the file");
    }
    Value old = memo_get(&machine->memo, index);
    if (old.kind == VALUE_OPEN_LIST) {
        machine->stack.items[old.bits].count = 0;
    } else if (old.kind == VALUE_FRAME) {
        byte_cache_clear(&machine->stack_runs.runs);
    }
}

void machine_memo_put(Machine *machine, uint64_t index) {
    size_t top = machine_top(machine, 1);
    if (index != machine->memo.entries.count) {
        prepare_memo_slot(machine, index);
    }
    Value *value = &machine->stack.items[top];
    if (is_open(*value) && value->count != 0) {
        seal(machine, top); /* it can keep track of only one memo entry */
    }
    if (is_open(*value)) {
        value->count = (uint32_t)index + 1;
        memo_set(&machine->memo, index, make_value(VALUE_OPEN_LIST, (int64_t)top));
    } else {
        memo_set(&machine->memo, index, *value);
    }
}

Value machine_memo_resolve(Machine *machine, Value entry) {
    if (entry.kind == MEMO_UNSET) {
        machine_fail(machine, "it refers to a memo entry that does not exist");
    }
    seal(machine, (size_t)entry.bits);
    return machine->stack.items[entry.bits];
}
