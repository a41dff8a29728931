/* snapviz: read a PyTorch memory recording, query its figures, and render it.
 *
 * Everything here keeps working in later releases. Calls on different recordings may run on
 * different threads, and so may any calls but snapviz_free() on one recording. */
#ifndef SNAPVIZ_SNAPVIZ_H
#define SNAPVIZ_SNAPVIZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define SNAPVIZ_API __attribute__((visibility("default")))
#else
#define SNAPVIZ_API
#endif

/* A figure that the input cannot tell, or the answer to a question that makes no sense. */
#define SNAPVIZ_UNKNOWN INT64_MIN

typedef struct snapviz_recording snapviz_recording;

/* The values are those of the program's exit statuses. */
typedef enum {
    SNAPVIZ_OK = 0,
    SNAPVIZ_WRONG_USAGE = 2,
    SNAPVIZ_BAD_INPUT = 3, /* also when memory runs out */
    SNAPVIZ_BAD_OUTPUT = 4
} snapviz_status;

typedef struct {
    snapviz_status status;
    char message[512]; /* one line, without the file's name */
} snapviz_error;

typedef enum { SNAPVIZ_START, SNAPVIZ_PEAK, SNAPVIZ_END } snapviz_moment;

typedef enum {
    SNAPVIZ_ALLOCATED,
    SNAPVIZ_ACTIVE,
    SNAPVIZ_REQUESTED,
    SNAPVIZ_RESERVED
} snapviz_measure;

typedef enum { SNAPVIZ_REPORT_HTML, SNAPVIZ_SUMMARY_TEXT, SNAPVIZ_SUMMARY_JSON } snapviz_output;

/* For example "1.1.0". */
SNAPVIZ_API const char *snapviz_version(void);

/* Reads a snapshot or a profiler export; "-" is standard input. The caller frees the result.
 * On failure, returns NULL and fills `error` unless that is NULL. */
SNAPVIZ_API snapviz_recording *snapviz_load(const char *path, snapviz_error *error);

/* Accepts NULL. */
SNAPVIZ_API void snapviz_free(snapviz_recording *recording);

/* Devices are addressed by an index below this count, in order of their numbers. A file with
 * several snapshots gives the devices of each in turn. */
SNAPVIZ_API size_t snapviz_device_count(const snapviz_recording *recording);

/* The number that PyTorch knows the device by; -1 is host memory. */
SNAPVIZ_API int64_t snapviz_device_number(const snapviz_recording *recording, size_t index);

/* The path that was loaded, followed by the place of the device's snapshot if the file holds
 * several: "ranks.pickle[3]". It lasts as long as the recording. NULL if there is no such device.
 */
SNAPVIZ_API const char *snapviz_device_path(const snapviz_recording *recording, size_t index);

SNAPVIZ_API int64_t snapviz_event_count(const snapviz_recording *recording, size_t index);

/* At SNAPVIZ_PEAK each measure has its own maximum. */
SNAPVIZ_API int64_t snapviz_bytes(const snapviz_recording *recording, size_t index,
                                  snapviz_moment moment, snapviz_measure measure);

/* Writes what the `report` or `summary` command would, and flushes `stream`. On failure, also fills
 * `error` unless that is NULL. */
SNAPVIZ_API snapviz_status snapviz_render(const snapviz_recording *recording, snapviz_output output,
                                          FILE *stream, snapviz_error *error);

#ifdef __cplusplus
}
#endif

#endif
