/* The lines of `dcbctl show PORT` about the rest of the host's path. */
#include "core/model/describe.h"
#include "tools/render/render.h"

void render_fact(struct page *page, const char *label, const char *text)
{
	page_cell(page, 2, 6, STYLE_PLAIN, label);
	page_paragraph(page, 9, STYLE_PLAIN, text);
}

static void render_addresses(struct page *page, const json_t *path)
{
	const json_t *way;
	size_t i;

	if (member(path, "bond_state"))
		render_fact(page, "Bond", string_of(path, "bond_state"));
	json_array_foreach(member(path, "addresses"), i, way) {
		struct text text =
			text_of("%s on %s", string_of(way, "address"), string_of(way, "interface"));

		if (i == 0 && member(path, "gid_index"))
			text_add(&text, ", GID %lld", number_of(path, "gid_index"));
		text_add(&text, "; %s%s",
			 member(way, "route") ? "route to " : "no route beyond its subnet",
			 string_of(way, "route"));
		if (member(way, "gateway"))
			text_add(&text, " via %s", string_of(way, "gateway"));
		render_fact(page, "IP", text.s);
	}
}

static struct text describe_hardware(const struct reported_path *path)
{
	struct text text = text_of("firmware %s, driver %s",
				   *path->firmware_version ? path->firmware_version : "unknown",
				   *path->driver_version ? path->driver_version : "unknown");

	if (path->speed)
		text_add(&text, ", link %s", describe_rate(path->speed).s);
	return text;
}

static struct text describe_pcie(const struct reported_port *port, const json_t *path)
{
	const json_t *narrowest = member(path, "pcie_narrowest");
	const json_t *settings = member(path, "pcie_settings");
	struct text text = text_of("x%u at %g GT/s", port->path.pcie.width, port->path.pcie.speed);

	if (narrowest && !json_equal(narrowest, member(path, "pcie")))
		text_add(&text, ", but x%lld at %g GT/s further up", number_of(narrowest, "width"),
			 json_number_value(member(narrowest, "gt_per_second")));
	if (member(path, "iommu"))
		text_add(&text, "; IOMMU %s", string_of(path, "iommu"));
	if (settings)
		text_add(&text, "; ACS %s; read requests of up to %lld octets; relaxed ordering %s",
			 flag_of(settings, "acs") ? "on" : "off",
			 number_of(settings, "max_read_request"),
			 flag_of(settings, "relaxed_ordering") ? "on" : "off");
	return text;
}

static double weakest(const json_t *optics, const char *gauge)
{
	return json_number_value(member(member(optics, gauge), "lowest"));
}

void render_path(struct page *page, const struct reported_port *port)
{
	const json_t *path = member(port->json, "path");
	const json_t *optics = member(path, "optics");

	if (path)
		render_fact(page, "NIC", describe_hardware(&port->path).s);
	if (port->path.pcie.width)
		render_fact(page, "PCIe", describe_pcie(port, path).s);
	if (optics)
		render_fact(page, "Optics",
			    text_of("%.0f C; the weakest lane sends %.1f dBm and receives %.1f dBm",
				    weakest(optics, "temperature"), weakest(optics, "sent_light"),
				    weakest(optics, "received_light"))
				    .s);
	render_addresses(page, path);
}
