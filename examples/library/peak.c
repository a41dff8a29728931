/* Prints the allocated peak of each device in a recording, through the C API. */
#include <snapviz/snapviz.h>

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: peak FILE\n", stderr);
        return SNAPVIZ_WRONG_USAGE;
    }
    snapviz_error error;
    snapviz_recording *recording = snapviz_load(argv[1], &error);
    if (!recording) {
        fprintf(stderr, "%s: %s\n", argv[1], error.message);
        return (int)error.status;
    }
    for (size_t i = 0; i < snapviz_device_count(recording); i++) {
        printf("device %" PRId64 ": %" PRId64 " bytes\n", snapviz_device_number(recording, i),
               snapviz_bytes(recording, i, SNAPVIZ_PEAK, SNAPVIZ_ALLOCATED));
    }
    snapviz_free(recording);
    return 0;
}
