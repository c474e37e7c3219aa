/* `dcbctl export`: ports as some other tool's settings. Each format is a function and a row. */
#ifndef TOOLS_EXPORT_EXPORT_H
#define TOOLS_EXPORT_EXPORT_H

#include "report/reader.h"
#include "tools/render/failure.h"
#include "tools/render/render.h"

struct export_request {
	const struct reported_ports *ports;
	bool named; /* the operator chose the ports, so the host may have others */
	bool no_gid_index;
	const json_t *reply; /* from which the ports were read */
};

/* Nothing is printed unless all goes well. */
enum status export_nccl(FILE *out, const struct export_request *request);
enum status export_conf(FILE *out, const struct export_request *request);
enum status export_mlnx_qos(FILE *out, const struct export_request *request);
enum status export_nicctl(FILE *out, const struct export_request *request);
enum status export_esxi(FILE *out, const struct export_request *request);
enum status export_nxos(FILE *out, const struct export_request *request);
enum status export_eos(FILE *out, const struct export_request *request);
enum status export_cumulus(FILE *out, const struct export_request *request);
enum status export_onyx(FILE *out, const struct export_request *request);
enum status export_sonic(FILE *out, const struct export_request *request);
enum status export_lldpd(FILE *out, const struct export_request *request);
enum status export_nfd(FILE *out, const struct export_request *request);

/*
 * The ports that carry RoCE, lent ones included: those with RoCE in their policy, if any, and
 * otherwise those that are judged for it. The result borrows from `ports`; free() the list.
 */
struct reported_ports rails_among(const struct reported_ports *ports);
/* For such a list. The second leaves it whole, and returns false, if it holds for none. */
void ports_keep(struct reported_ports *ports, bool (*holds)(const struct reported_port *port));
bool ports_prefer(struct reported_ports *ports, bool (*holds)(const struct reported_port *port));

/* The comment that opens every export for equipment that it was never tried on. */
static inline void print_caution(FILE *out, char comment, const char *equipment)
{
	fprintf(out, "%c From dcbctl. Review before use: this was not tried on %s.\n", comment,
		equipment);
}

#endif
