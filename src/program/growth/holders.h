/* Names what holds the blocks of each growing site, where `snapviz record` saw that. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_HOLDERS_H
#define SNAPVIZ_PROGRAM_GROWTH_HOLDERS_H

#include "program/growth/growth.h"

void name_holders(Arena *scratch, const Program *program, const Attribution *attribution,
                  Growths *growths);

#endif
