/* `dcbctl show PORT`: four columns for each value, and a mark where one differs. */
#include "core/model/describe.h"
#include "core/model/ets.h"
#include "tools/render/render.h"

#define LABEL_WIDTH 28
#define CELL_WIDTH 13

enum column { POLICY, PEER, IN_FORCE, NIC, COLUMN_COUNT };

struct row {
	struct text label;
	struct text cell[COLUMN_COUNT]; /* empty: no value */
	bool differs[COLUMN_COUNT];
};

struct table {
	struct page *page;
	const struct reported_port *port;
	const struct dcb_values *column[COLUMN_COUNT];
	bool marked, unwritten;
};

static void render_row(struct table *table, const struct row *row)
{
	page_cell(table->page, 2, LABEL_WIDTH - 3, STYLE_PLAIN, row->label.s);
	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		struct text cell = text_of("%s%s", row->cell[c].len ? row->cell[c].s : "-",
					   row->differs[c] ? " *" : "");

		page_cell(table->page, LABEL_WIDTH + c * CELL_WIDTH, CELL_WIDTH - 1,
			  row->differs[c] ? STYLE_WARNING : STYLE_PLAIN, cell.s);
		table->marked |= row->differs[c];
	}
	page_newline(table->page);
}

static void mark_differences(struct row *row)
{
	for (enum column c = 0; c < COLUMN_COUNT; c++)
		row->differs[c] = row->cell[c].len && row->cell[IN_FORCE].len &&
				  strcmp(row->cell[c].s, row->cell[IN_FORCE].s) != 0;
}

static struct text describe_users(const json_t *use)
{
	if (!member(use, "in_use"))
		return text_of("not known yet");
	if (!flag_of(use, "in_use"))
		return text_of("idle");
	return member(use, "by") ? text_of("in use by %s", string_of(use, "by"))
				 : text_of("in use until less than 30 s ago");
}

/* A value that the NIC lacks is only wanted. */
static void render_heading(struct table *table, const char *title, enum feature f)
{
	bool differs = table->port->feature[f].nic_differs;
	const char *const titles[COLUMN_COUNT] = { "POLICY", "PEER",
						   differs ? "WANTED" : "IN FORCE", "NIC" };

	table->unwritten |= differs;
	page_newline(table->page);
	page_print(table->page, STYLE_HEADING, "%s", title);
	for (enum column c = 0; c < COLUMN_COUNT; c++)
		page_cell(table->page, LABEL_WIDTH + c * CELL_WIDTH, CELL_WIDTH, STYLE_HEADING,
			  titles[c]);
	page_newline(table->page);
}

static void render_reason(struct table *table, enum feature f)
{
	const struct reported_feature *feature = &table->port->feature[f];

	page_paragraph(table->page, 2, STYLE_PLAIN, feature->reason);
	if (*feature->error)
		page_paragraph(table->page, 2, STYLE_BAD,
			       text_of("The write failed: %s.", feature->error).s);
}

static void render_pfc(struct table *table)
{
	const struct reported_port *port = table->port;
	struct row lossless = { .label = text_of("lossless priorities") };
	struct row willing = { .label = text_of("willing") };

	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		if (table->column[c]->has[FEATURE_PFC])
			lossless.cell[c] = describe_priorities(table->column[c]->pfc);
	}
	mark_differences(&lossless);
	willing.cell[POLICY] = text_of("%s", port->feature[FEATURE_PFC].willing ? "yes" : "no");
	if (port->peer.has[FEATURE_PFC])
		willing.cell[PEER] = text_of("%s", port->peer_willing ? "yes" : "no");
	render_heading(table, "PFC", FEATURE_PFC);
	render_row(table, &lossless);
	render_row(table, &willing);
	render_reason(table, FEATURE_PFC);
}

/* The priorities that share a class with `priority` in every column. */
static unsigned travel_together(const struct table *table, uint8_t priority)
{
	unsigned together = UINT8_MAX;

	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		if (table->column[c]->has[FEATURE_ETS])
			together &= ets_priorities_in(&table->column[c]->ets,
						      table->column[c]->ets.prio_tc[priority]);
	}
	return together;
}

static void render_ets_row(struct table *table, unsigned group)
{
	struct row row = { .label = text_of("priority %s", describe_priorities(group).s) };

	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		uint8_t tc = table->column[c]->ets.prio_tc[lowest_bit(group)];

		if (table->column[c]->has[FEATURE_ETS])
			row.cell[c] = text_of("tc%u %s", tc,
					      describe_service(&table->column[c]->ets, tc).s);
	}
	mark_differences(&row);
	row.differs[NIC] &= table->port->feature[FEATURE_ETS].nic_differs;
	render_row(table, &row);
}

/* Shows a class that has a share but no priority, so that the listed shares total 100. */
static void render_idle_class(struct table *table, uint8_t tc)
{
	struct row row = { .label = text_of("no priority") };
	bool any = false;

	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		const struct ets_tables *ets = &table->column[c]->ets;

		if (!table->column[c]->has[FEATURE_ETS] || ets_priorities_in(ets, tc) ||
		    ets->tc_tsa[tc] != TSA_ETS || !ets->tc_bw[tc])
			continue;
		row.cell[c] = text_of("tc%u %s", tc, describe_service(ets, tc).s);
		any = true;
	}
	if (any)
		render_row(table, &row);
}

/* The peer's column has its Recommendation, if it sends one. */
static void render_ets(struct table *table)
{
	const struct reported_port *port = table->port;

	table->column[PEER] = port->recommended.has[FEATURE_ETS] ? &port->recommended : &port->peer;
	render_heading(table, "ETS", FEATURE_ETS);
	for (unsigned left = UINT8_MAX; left;) {
		unsigned group = travel_together(table, lowest_bit(left));

		render_ets_row(table, group);
		left &= ~group;
	}
	for_each_class(tc)
		render_idle_class(table, tc);
	table->column[PEER] = &port->peer;
	render_reason(table, FEATURE_ETS);
	if (port->nic.has[FEATURE_ETS] && !port->feature[FEATURE_ETS].nic_differs &&
	    memcmp(&port->nic.ets, &port->operational.ets, sizeof(port->nic.ets)) != 0)
		page_paragraph(table->page, 2, STYLE_PLAIN,
			       "The NIC has the table in the form that its driver takes.");
}

static struct text priorities_of(const struct app_set *set, struct app_entry protocol)
{
	unsigned mask = 0;

	for_each_app(e, set) {
		if (e->selector == protocol.selector && e->protocol == protocol.protocol &&
		    e->priority < PRIORITY_COUNT)
			mask |= BIT(e->priority);
	}
	return mask ? describe_priorities(mask) : (struct text){ 0 };
}

struct app_columns {
	const struct table *table;
	struct app_set unsupported, protocols;
};

static void fill_app_row(struct row *row, const struct app_columns *columns,
			 struct app_entry protocol)
{
	row->label = describe_protocol(protocol.selector, protocol.protocol);
	for (enum column c = 0; c < COLUMN_COUNT; c++)
		row->cell[c] = priorities_of(&columns->table->column[c]->app, protocol);
	mark_differences(row);
	if (!row->cell[NIC].len && priorities_of(&columns->unsupported, protocol).len)
		row->cell[NIC] = text_of("unsupported");
	else if (!row->cell[NIC].len)
		row->differs[NIC] = columns->table->port->feature[FEATURE_APP].nic_differs &&
				    row->cell[IN_FORCE].len;
}

static bool same_cells(const struct row *a, const struct row *b)
{
	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		if (strcmp(a->cell[c].s, b->cell[c].s) != 0)
			return false;
	}
	return true;
}

/* Neighbouring DSCPs with the same values share a row: DSCP trust lists all 64 on mlx5. */
static void render_app_rows(struct table *table, const struct app_columns *columns)
{
	const struct app_entry *all = columns->protocols.entry;
	struct row row = { 0 };
	struct row next = { 0 };

	for (size_t i = 0, end; i < columns->protocols.count; i = end) {
		fill_app_row(&row, columns, all[i]);
		for (end = i + 1; end < columns->protocols.count; end++) {
			fill_app_row(&next, columns, all[end]);
			if (all[i].selector != SELECTOR_DSCP ||
			    all[end].selector != SELECTOR_DSCP ||
			    all[end].protocol != all[end - 1].protocol + 1 ||
			    !same_cells(&row, &next))
				break;
		}
		if (end > i + 1)
			row.label = text_of("dscp %u-%u", all[i].protocol, all[end - 1].protocol);
		render_row(table, &row);
	}
}

static void render_app(struct table *table)
{
	struct app_columns columns = { table };

	read_apps(member(member(table->port->json, "app"), "unsupported"), &columns.unsupported);
	for (enum column c = 0; c < COLUMN_COUNT; c++) {
		for_each_app(e, &table->column[c]->app)
			app_set_add(&columns.protocols,
				    (struct app_entry){ e->selector, 0, e->protocol });
	}
	render_heading(table, "Application priority", FEATURE_APP);
	render_app_rows(table, &columns);
	render_reason(table, FEATURE_APP);
	app_set_clear(&columns.unsupported);
	app_set_clear(&columns.protocols);
}

static void render_roce(struct page *page, const struct reported_roce *roce)
{
	struct text text = text_of(
		"%s, ToS %u; the NIC %s %s", describe_protocol(SELECTOR_DSCP, roce->place.dscp).s,
		roce_tos(roce->place.dscp), roce->pfc_unverified ? "is meant to trust" : "trusts",
		roce->nic_trusts_dscp ? "DSCP" : "PCP");

	if (!roce->managed)
		return;
	if (*roce->rdma_device)
		text_add(&text, "; RDMA device %s", roce->rdma_device);
	page_newline(page);
	page_paragraph(page, 0, STYLE_HEADING, "RoCE");
	page_paragraph(page, 2, STYLE_PLAIN, roce->reason);
	page_paragraph(page, 2, STYLE_PLAIN, text_of("It is marked with %s.", text.s).s);
}

/* The two values stand side by side where they fit, and otherwise one under the other. */
static void render_setting(struct table *table, const json_t *setting)
{
	const size_t width = 2 * (size_t)CELL_WIDTH;
	struct page *page = table->page;
	const char *wanted = string_of(setting, "operational");
	bool differs =
		member(setting, "nic") && strcmp(string_of(setting, "state"), "applied") != 0;
	struct text nic = text_of("%s%s", member(setting, "nic") ? string_of(setting, "nic") : "-",
				  differs ? " *" : "");

	page_cell(page, 2, LABEL_WIDTH - 3, STYLE_PLAIN, string_of(setting, "title"));
	if (strlen(wanted) < width && nic.len <= width) {
		page_cell(page, LABEL_WIDTH, width, STYLE_PLAIN, wanted);
		page_cell(page, LABEL_WIDTH + width, width, differs ? STYLE_WARNING : STYLE_PLAIN,
			  nic.s);
		page_newline(page);
	} else {
		page_paragraph(page, LABEL_WIDTH, STYLE_PLAIN, wanted);
		page_paragraph(page, LABEL_WIDTH, differs ? STYLE_WARNING : STYLE_PLAIN,
			       text_of("NIC: %s", nic.s).s);
	}
	page_paragraph(page, 4, STYLE_PLAIN, string_of(setting, "reason"));
	table->marked |= differs;
	table->unwritten |= differs;
}

static void render_settings(struct table *table, const json_t *settings)
{
	if (json_array_size(settings) == 0)
		return;
	page_newline(table->page);
	page_print(table->page, STYLE_HEADING, "%-*s%-*sNIC", LABEL_WIDTH, "Other settings",
		   2 * CELL_WIDTH, "WANTED");
	page_newline(table->page);
	for (size_t i = 0; i < json_array_size(settings); i++)
		render_setting(table, json_array_get(settings, i));
}

static struct text describe_nic(const struct reported_port *port)
{
	const json_t *nic = member(port->json, "nic");
	struct text text = text_of("%s", *port->driver ? port->driver : "unknown");

	if (!nic)
		text_add(&text, ": no NIC to program");
	else if (!flag_of(nic, "dcb"))
		text_add(&text, ": cannot do DCB");
	else
		text_add(&text, ", DCBX owner: %s, %lld writes%s", string_of(nic, "owner"),
			 number_of(nic, "writes"),
			 flag_of(nic, "software_readback")
				 ? "; readbacks may be only the driver's copy"
				 : "");
	return text;
}

static void render_head(struct page *page, const struct reported_port *port)
{
	const json_t *lldp = member(port->json, "lldp");
	const json_t *neighbor;
	size_t i;

	page_print(page, STYLE_HEADING, "%s: ", port->name);
	page_print(page, state_style(port->state), "%s", state_word(port->state));
	page_print(page, STYLE_PLAIN, ", link %s", port->link_up ? "up" : "down");
	if (*port->role)
		page_print(page, STYLE_PLAIN, ", role %s", port->role);
	if (*port->dialect)
		page_print(page, STYLE_PLAIN, ", dialect %s", port->dialect);
	page_newline(page);
	json_array_foreach(member(port->json, "neighbors"), i, neighbor) {
		struct text text = text_of("%s (%s)", string_of(neighbor, "label"),
					   string_of(neighbor, "source"));

		if (member(neighbor, "vlan_tag"))
			text_add(&text, ", tagged with VLAN %lld",
				 number_of(member(neighbor, "vlan_tag"), "id"));
		render_fact(page, "Peer", text.s);
	}
	if (port->last_neighbor.present)
		render_fact(page, "Peer",
			    text_of("none now; the last was %s", port->last_neighbor.label).s);
	render_fact(page, "LLDP",
		    text_of("%s, %lld sent; %s, %lld received, %lld discarded",
			    flag_of(lldp, "transmitting") ? "sending" : "not sending",
			    number_of(lldp, "frames_out"),
			    flag_of(lldp, "receiving") ? "listening" : "not listening",
			    number_of(lldp, "frames_in"), number_of(lldp, "frames_discarded"))
			    .s);
	render_fact(page, "Driver", describe_nic(port).s);
	render_path(page, port);
	if (member(port->json, "path") && member(port->json, "use"))
		render_fact(page, "Use", describe_users(member(port->json, "use")).s);
	if (member(port->json, "function_of"))
		render_fact(page, "Port",
			    text_of("a function of %s", string_of(port->json, "function_of")).s);
}

static void render_port(struct page *page, const struct reported_port *port)
{
	struct table table = { page,
			       port,
			       { &port->local, &port->peer, &port->operational, &port->nic } };

	render_head(page, port);
	render_pfc(&table);
	render_ets(&table);
	render_app(&table);
	render_roce(page, &port->roce);
	if (port->has_nic)
		render_settings(&table, member(port->json, "settings"));
	render_functions(page, member(port->json, "functions"));
	page_newline(page);
	if (table.marked)
		page_paragraph(page, 0, STYLE_PLAIN,
			       table.unwritten ? "* differs from the wanted value"
					       : "* differs from the value in force");
	render_verdict(page, port);
}

void render_details(struct page *page, const json_t *ports)
{
	render_each(page, ports, render_port);
}
