/*
 * The NICs of the unit tests. Each is written from what its driver's source does, in terms of the
 * driver's own calls and hidden state, and uses nothing of core/drivers/: a card never learns what
 * the product expects of a write. They are no hardware, and the VM's real driver code outranks
 * them.
 */
#ifndef TESTS_CARD_H
#define TESTS_CARD_H

#include "core/model/nic_state.h"

#define CARD_MTU_MAX 9978

/* What a write did to traffic. A stall stops this end's queues; a drop takes the link down. */
enum outage { HARM_NONE, HARM_STALL, HARM_DROP };

/* What the hardware runs, whatever the driver shows. */
struct hardware {
	uint8_t lossless; /* PFC is on, and the queue and the buffer honour it */
	struct ets_tables ets;
	bool trusts_dscp;
	uint8_t dscp[DSCP_COUNT];
	bool headroom_short;
};

struct ice_config {
	uint8_t pfc, dscp[DSCP_COUNT], pfc_cap, ets_cap;
	struct ets_tables ets;
	bool dscp_mode;
	uint64_t mapped, listed;
};

struct card {
	const struct card_kind *kind;
	struct nic_state *shown; /* what a read returns */
	bool link_up;
	unsigned classes;
	bool fragile; /* unlike others of its kind, it drops the link for a new ETS table */
	/* After `spared` more firmware commands, the next `failures` fail with EIO. */
	unsigned spared, failures;

	/* Of the last write. */
	enum outage harm;
	bool closed, firmware_failed;
	bool harm_meant; /* some of the harm came before any command had failed */

	struct hardware hw;
	uint64_t removed; /* the DSCPs that a removal has, at some time, taken off their default */
	struct {
		unsigned entry_count;
		bool host_sized;
		uint8_t lossless_buffers;
		uint32_t headroom;
	} mlx5;
	struct {
		struct ice_config staged, current;
	} ice;
	struct {
		bool has_table;
		uint8_t queue_of[CLASS_COUNT], class_count, priority_queue[PRIORITY_COUNT], pfc;
		bool shares_wrong;
	} bnxt;
};

/* A call that is NULL stores its value and does nothing else. */
struct card_kind {
	const char *driver;
	void (*power_on)(struct card *card);
	unsigned (*set_ets)(struct card *card, const struct ets_tables *ets);
	unsigned (*set_pfc)(struct card *card, uint8_t pfc, uint16_t delay);
	unsigned (*add_entry)(struct card *card, struct app_entry entry);
	unsigned (*remove_entry)(struct card *card, struct app_entry entry);
	unsigned (*set_buffers)(struct card *card, const struct buffers *buffers);
	void (*link_changed)(struct card *card);
	void (*inspect)(const struct card *card, struct hardware *hw);
	enum outage mtu_harm, any_harm;
};

extern const struct card_kind card_mlx5, card_ice, card_bnxt;

/* "bouncy" is an unknown driver that drops the link for every write, and closes the port for a
 * new ETS table; other names do neither. */
void card_init(struct card *card, const char *driver, struct nic_state *shown);
/* Gives it the MTU, ECN, rdma_cm and, where the driver has them, buffers. */
void card_equip(struct card *card);
unsigned card_write(struct card *card, const struct nic_write *write);
void card_set_link(struct card *card, bool up);
struct hardware card_hardware(const struct card *card);

/* For the kinds. A command returns 0 or EIO. */
unsigned card_command(struct card *card);
void card_harm(struct card *card, enum outage harm);
unsigned card_list(struct card *card, struct app_entry entry);
unsigned card_unlist(struct card *card, struct app_entry entry);

#endif
