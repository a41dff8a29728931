/* Reads a dict whose place is known as the record that belongs there. This is all that knows the
 * fields of PyTorch's frames, trace entries, blocks, segments and annotations, in every version,
 * and it is the only way by which their symbols enter a snapshot.
 *
 * Each reader notes a fault in `fields`, for its caller to report with the place. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDS_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDS_H

#include "load/schema/fields.h"
#include "load/schema/id_map.h"

typedef struct {
    Store *store;
    Symbols *symbols;
    IdMap frames;      /* by dict */
    IdMap stacks;      /* by list of dicts */
    IdMap contexts;    /* by the form of an entry */
    uint32_t *markers; /* by dict, once it has been read as a frame */
    bool has_categories;
} Records;

typedef struct {
    Block block;
    bool has_address;
    bool inactive;
} BlockRecord;

typedef struct {
    Segment segment;
    int64_t device;
    bool has_type;
} SegmentRecord;

/* The document must have been read to its end. */
Records records_new(Store *store);
/* From now on symbols go into these tables. */
void records_begin(Records *records, Symbols *symbols);

/* Checks the address and time too, which a packed entry has ready. */
EventKind read_event(Records *records, Fields *fields, Value dict);
BlockRecord read_block(Records *records, Fields *fields, const Segment *segment);
SegmentRecord read_segment(Records *records, Fields *fields);
Annotation read_annotation(Records *records, Fields *fields);

#endif
