/* The files of src/web, embedded at build time. */
#ifndef SNAPVIZ_RENDER_PAGE_ASSETS_H
#define SNAPVIZ_RENDER_PAGE_ASSETS_H

extern const char page_style[];
extern const char page_script[];

#endif
