/* The tables of a summary, for the terminal, Markdown and pages alike. */
#ifndef SNAPVIZ_RENDER_TEXT_SUMMARY_TABLES_H
#define SNAPVIZ_RENDER_TEXT_SUMMARY_TABLES_H

#include "compare/fleet.h"
#include "render/write/out.h"

/* Each shows at most `limit` rows, and the rest as a labelled remainder. */
void measures_table(Out *out, const DeviceSummary *device);
void sites_table(Out *out, const SiteTotalVec *sites, size_t limit);
/* At the peak, or with the device's categories at another moment. */
void categories_table(Out *out, const DeviceSummary *device);
void categories_table_of(Out *out, const DeviceSummary *device, const NamedBytesVec *categories,
                         size_t limit);
void groups_table(Out *out, const char *title, const NamedBytesVec *groups, int64_t total);
void ranges_table(Out *out, const RangePeakVec *ranges, size_t limit);
void settings_table(Out *out, const SettingVec *settings);
void fleet_table(Out *out, const Fleet *fleet, size_t limit);

#endif
