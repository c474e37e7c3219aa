/* Inside config/: the state of reading one file, and the stages that it goes through. */
#ifndef CONFIG_READER_H
#define CONFIG_READER_H

#include <confuse.h>

#include "config/section.h"

#define DUPLICATE_TITLE "the section titled '%.60s' is given twice"

struct reader {
	const char *name;
	struct config_error *error;
	struct config *config;
	void *titles; /* of this file's port sections, as a tsearch() tree */
	bool failed;
	/* libconfuse only knows where a section ends. These are where they begin, by their ends. */
	int *section_lines;
	size_t section_count, sections_closed;
};

/* A value as it was written. We convert it ourselves: to libconfuse, 010 is eight. */
struct word {
	int line;
	char text[];
};

/* Records the first error, and returns false. Line 0 blames no line. */
bool reader_fail(struct reader *reader, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_warn(struct reader *reader, int line, const char *cause);

/* Blanks the comments in place, and refuses what libconfuse would get wrong in silence. */
bool scan_source(struct reader *reader, char *text);
/* Each adds what it reads to the reader's config. */
bool read_port_section(struct reader *reader, cfg_t *port);
bool read_top_keys(struct reader *reader, cfg_t *root);
bool read_classes(struct reader *reader, cfg_t *ets, struct section_values *section);
bool read_buffers(struct reader *reader, cfg_t *port, struct section_values *section);
bool read_app_lists(struct reader *reader, cfg_t *app, struct section_values *section);

#endif
