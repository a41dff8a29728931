/* Gathers what the documents of one stream hold. A stream has several when pickles were appended to
 * one file, or JSON documents to one another. */
#ifndef SNAPVIZ_LOAD_HARVEST_H
#define SNAPVIZ_LOAD_HARVEST_H

#include "load/load.h"
#include "load/schema/store.h"

typedef struct {
    Arena *arena;   /* of the result */
    Arena *scratch; /* of the load */
    Reader *reader;
    const char *format; /* of the snapshots that are found next */
    InputSummaryVec summaries;

    Store *store;          /* of the document being read */
    size_t document;       /* counts from 0 */
    size_t fruitful_count; /* the documents that held something */
    size_t first_snapshot; /* of the document being read */
    size_t first_summary;
    NumberVec documents; /* by snapshot */
    VEC(Snapshot *) snapshots;
    bool is_certain; /* some document was a recording or summary beyond doubt */
} Harvest;

/* Each document is read between these two, into `store`. */
void harvest_open_document(Harvest *harvest);
void harvest_close_document(Harvest *harvest);

/* A new, empty snapshot, for a reader to fill. */
Snapshot *harvest_snapshot(Harvest *harvest);
/* Takes every snapshot that the document's root value holds. */
void harvest_value(Harvest *harvest, Value root);
void harvest_summaries(Harvest *harvest, InputSummaryVec summaries);

/* Whether anything so far shows that the stream is one of ours. */
bool harvest_is_certain(const Harvest *harvest);
/* Finishes and names the snapshots. Refuses a stream that held nothing. */
Loaded harvest_finish(Harvest *harvest);

#endif
