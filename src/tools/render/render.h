/* Our JSON as text for a person. Each takes the list of ports, as report/json.h shapes it. */
#ifndef TOOLS_RENDER_RENDER_H
#define TOOLS_RENDER_RENDER_H

#include "report/reader.h"
#include "tools/render/page.h"

/* A line per port, and one for each of the host's own findings. It takes the whole reply. */
void render_summary(struct page *page, const json_t *reply);
/* Policy, peer, in force and NIC side by side, with the reasons and the findings. */
void render_details(struct page *page, const json_t *ports);
void render_peers(struct page *page, const json_t *ports);
/* The writes that each port will get. */
void render_writes(struct page *page, const json_t *ports);
/* Each port's verdict, findings and unknown links. Healthy ports share a line. */
void render_check(struct page *page, const json_t *ports);
/* Each port's verdict, findings and whole chain. */
void render_explained(struct page *page, const json_t *ports);
/* The findings of a whole reply that belong to no port. Nothing if there are none. */
void render_host_findings(struct page *page, const json_t *reply);
void render_counters(struct page *page, const json_t *ports);
/* Only those whose `delta` is not 0. */
void render_counters_since(struct page *page, const json_t *ports);
/* What one port has counted between two replies to `counters`, as `dcbctl run` says it. */
void render_job_counters(struct page *page, const struct reported_port *port, const json_t *before,
			 const json_t *after);
void render_history(struct page *page, const json_t *events);
void render_event(struct page *page, const json_t *event);

/* Inside render/. */
/* Reads and renders each port, with an empty line between them. */
void render_each(struct page *page, const json_t *ports,
		 void (*render)(struct page *page, const struct reported_port *port));
void render_fact(struct page *page, const char *label, const char *text);
void render_path(struct page *page, const struct reported_port *port);
void render_verdict(struct page *page, const struct reported_port *port);
/* A port's SR-IOV functions as a table, which may be absent; and in a few words. */
void render_functions(struct page *page, const json_t *functions);
struct text describe_functions(const json_t *functions);
enum style state_style(const char *state);
const char *state_word(const char *state);

#endif
