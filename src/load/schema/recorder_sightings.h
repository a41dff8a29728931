/* Reads which tensor the recorder saw in which block of a device, and when. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDER_SIGHTINGS_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDER_SIGHTINGS_H

#include "load/schema/recorder_values.h"

/* The device's events must be in place. */
void recorder_sightings_read(KeyDict dict, const ProgramFacts *facts, Device *device);

#endif
