#include "load/pickle/pickle_machine.h"

#include "load/limits.h"
#include "load/pickle/pickle_opcodes.h"
#include "load/schema/fields.h"

/* Picklers count memo indexes from zero, so a real one cannot be far beyond the bytes read. */
enum { MEMO_HEADROOM = 1 << 16 };

void machine_fail(const Machine *machine, const char *problem) {
    fail(STATUS_BAD_INPUT, "damaged pickle at byte %" PRId64 ": %s", reader_offset(machine->reader),
         problem);
}

/* Takes the last entry off the run at `position`, and makes it the next value. */
static void split_run(Machine *machine, size_t position) {
    ValueVec *stack = &machine->stack;
    VEC_RESERVE(machine->arena, stack, 1);
    Value *run = &stack->items[position];
    for (Value *moved = &stack->items[stack->count++]; moved > run + 1; moved--) {
        *moved = moved[-1];
        if (is_open(*moved) && moved->count != 0) {
            memo_set(&machine->memo, moved->count - 1,
                     make_value(VALUE_OPEN_LIST, moved - stack->items));
        }
    }
    run[1] = make_value(VALUE_ENTRIES, run->bits + --run->count);
}

size_t machine_top(Machine *machine, size_t count) {
    const ValueVec *stack = &machine->stack;
    size_t floor = machine->marks.count > 0 ? VEC_LAST(&machine->marks).position : 0;
    for (size_t taken = 1; taken <= count; taken++) {
        if (stack->count - floor < taken) {
            machine_fail(machine, "an opcode lacks its operands");
        }
        Value value = stack->items[stack->count - taken];
        if (value.kind == VALUE_ENTRIES && value.count > 1) {
            split_run(machine, stack->count - taken);
        }
    }
    return stack->count - count;
}

/* Puts `sealed` in the place of the open value at `position`, there and in the memo. */
static inline void replace_open(Machine *machine, size_t position, Value sealed) {
    Value *open = &machine->stack.items[position];
    if (open->count != 0) {
        memo_set(&machine->memo, open->count - 1, sealed);
        if (sealed.kind == VALUE_ENTRIES) {
            memo_fold_from(&machine->memo, open->count);
        }
    }
    *open = sealed;
}

static void seal(Machine *machine, size_t position) {
    Value open = machine->stack.items[position];
    if (open.kind == VALUE_OPEN_OBJECT) {
        replace_open(machine, position, make_value(VALUE_OPAQUE, open.bits));
        return;
    }
    Items items = {0};
    if (open.bits != 0) {
        ValueVec *filling = &machine->fillings.items[open.bits - 1];
        items = (Items){filling->items, filling->count};
        filling->count = 0;
        VEC_PUSH(machine->arena, &machine->spare_fillings, (uint32_t)open.bits);
    }
    replace_open(machine, position,
                 open.kind == VALUE_OPEN_LIST ? store_list(machine->store, items)
                                              : store_dict(machine->store, items));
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
    if (target->kind == VALUE_OPEN_OBJECT) {
        /* An OrderedDict, a defaultdict, a deque: whatever the class, its items are all that
         * counts. */
        *target = (Value){kind, target->count, 0};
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

static int64_t parts_of(Machine *machine, Items parts) {
    return store_plain_list(machine->store, parts).bits + 1;
}

void machine_open_object(Machine *machine, Items parts) {
    machine_push(machine, (Value){VALUE_OPEN_OBJECT, 0, parts_of(machine, parts)});
}

void machine_build(Machine *machine) {
    Value state = machine_pop(machine, 1).items[0];
    Value *target = &machine->stack.items[machine_top(machine, 1)];
    if (target->kind == VALUE_OPEN_OBJECT || target->kind == VALUE_OPAQUE) {
        Value parts[] = {make_value(VALUE_OPAQUE, target->bits), state};
        target->bits = parts_of(machine, (Items){parts, COUNT_OF(parts)});
    }
}

bool is_whole_record(Items pairs) {
    bool has_record_key = false;
    for (size_t i = 0; i < pairs.count; i += 2) {
        Value key = pairs.items[i];
        if (key.kind == VALUE_STRING && is_root_key(key.bits)) {
            return false;
        }
        has_record_key |= key.kind == VALUE_STRING && key.bits > WORD_EMPTY && key.bits < KEY_COUNT;
    }
    return has_record_key && pairs.count % 2 == 0 && pairs.count / 2 != PICKLE_BATCH;
}

static void check_record_size(const Machine *machine, Value record) {
    int64_t start = machine->marks.items[machine->marks.count].offset; /* the mark just popped */
    if (reader_offset(machine->reader) - start <= MAX_RECORD_SIZE) {
        return;
    }
    Fields fields;
    fields_of(&fields, machine->store, record);
    if (has_field(&fields, KEY_SIZE) &&
        (has_field(&fields, KEY_ACTION) || has_field(&fields, KEY_STATE))) {
        fail_too_long("a trace entry or block", start);
    }
}

/* Records are sealed at once, not when their list takes them: the C++ pickler leaves a whole trace
 * on the stack until its end. */
void machine_set_batch(Machine *machine) {
    Items pairs = machine_pop_to_mark(machine);
    size_t top = machine_top(machine, 1);
    Value target = machine->stack.items[top];
    if (target.kind == VALUE_OPEN_DICT && target.bits == 0 && is_whole_record(pairs)) {
        Value record = store_dict(machine->store, pairs);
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
    } else if (old.kind != MEMO_UNSET) {
        byte_cache_clear(&machine->stack_runs.runs);
        machine->patterns.count = 0;
    }
}

void machine_memo_put(Machine *machine, uint64_t index) {
    size_t top = machine_top(machine, 1);
    if (index != memo_count(&machine->memo)) {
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
