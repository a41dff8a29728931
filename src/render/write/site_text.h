/* Sites within other text. On a page each is a link, which the script brings to life. */
#ifndef SNAPVIZ_RENDER_WRITE_SITE_TEXT_H
#define SNAPVIZ_RENDER_WRITE_SITE_TEXT_H

#include "render/write/out.h"

/* `shown` is the site's text, or as much of it as there is room for. */
void html_site(Out *out, const char *site, const char *shown);
/* Links each of the sites wherever the text names it. */
void html_with_sites(Out *out, const char *text, const TextVec *sites);

/* With --source, a row for each of the sites whose line is known. They are items of a list, except
 * in a terminal. `margin` is trusted, and goes before each. */
void list_site_lines(Out *out, const char *margin, const TextVec *sites);

#endif
