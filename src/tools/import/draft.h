/*
 * Inside import/: what a file asks of each port, in the other tool's terms, and the notes on it. A
 * wish is one setting that the file asks for. A reader fills the draft; draft_derive() turns each
 * port's wishes into a policy. After the first error every call does nothing, so a reader only
 * tests `failed` in its loops.
 */
#ifndef TOOLS_IMPORT_DRAFT_H
#define TOOLS_IMPORT_DRAFT_H

#include "config/source.h"
#include "tools/import/import.h"

#define DRAFT_PORTS_MAX 1024
#define DRAFT_STEPS_MAX 200000
#define DRAFT_DEPTH_MAX 32

enum wish {
	/* By priority or by class. */
	WISH_PFC,
	WISH_PRIO_TC,
	WISH_TSA,
	WISH_TC_BW,
	WISH_RATES,
	WISH_PRIO_BUFFER,
	WISH_BUFFER_SIZE,
	WISH_ECN_NP,
	WISH_ECN_RP,
	/* One value. */
	WISH_CNP_DSCP,
	WISH_CNP_PRIORITY,
	WISH_ROCE_MODE,
	WISH_TOS,
	WISH_FORCED_CLASS,
	WISH_TRUST,
	WISH_CABLE,
	WISH_TAKE_OVER,
	WISH_STORM_GUARD,
	WISH_WILLING, /* by feature */
	/* A port that has only the following wishes gets no section. */
	WISH_MTU,
	WISH_PAUSE, /* rx, then tx */
	WISH_COUNT
};

/* A cell is UNSET where the file gives no value. */
struct row {
	uint32_t at[PRIORITY_COUNT];
};

struct draft_port {
	char title[SETTING_SIZE];
	bool guessed; /* the script does not name it */
	bool is_mlx5; /* a tool that only mlx5 has names it */
	bool is_bond;
	const struct draft_port *bond; /* the bond that this port is in */
	int line[WISH_COUNT];	       /* 0 if the file does not set it */
	struct row value[WISH_COUNT];
	size_t set_at[WISH_COUNT + 1]; /* the draft's `changes` then; the last is for the entries */
	struct app_set apps;
	bool has_policy;
	struct port_policy policy;
};

struct note;

/* The innermost branch of a script whose condition is not known. Zeroed outside of any. */
struct branch {
	int line;
	size_t began_at;  /* the draft's `changes` then */
	json_t *settings; /* what it has set: for each port's title, the value of each cell */
};

struct draft {
	const struct import_request *request;
	struct config_error *error;
	bool failed;
	struct draft_port *ports[DRAFT_PORTS_MAX];
	size_t port_count;
	struct draft_port *latest; /* the port last named */
	struct draft_port rdma;	   /* the first wishes for an RDMA device on no known port */
	struct note *notes;
	size_t note_count;
	size_t changes, steps;
	struct branch branch;
	struct branch guard;   /* the last one that may have left, and set nothing */
	int left_at;	       /* a condition after whose settings the script may have left */
	json_t *unknown_ports; /* for each such word, the title that it stands for, or a line */
	bool tracing;	       /* the input is what `bash -x` has printed */
};

/* The arguments of both must be printable. draft_fail() returns false. */
bool draft_fail(struct draft *draft, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void draft_note(struct draft *draft, int line, const char *format, ...) PRINTF_LIKE(3, 4);
/* A note on a line that has nothing to do with DCB. These come last. */
void draft_aside(struct draft *draft, int line, const char *format, ...) PRINTF_LIKE(3, 4);
/* Fails because any policy would be a guess, and says what to do instead. */
void draft_refuse(struct draft *draft, int line, const char *cause);
/* A piece of the input, short and printable. */
struct text draft_quote(const char *text, size_t len);
/* Counts work, which loops and aliases can multiply. False once there is any error. */
bool draft_step(struct draft *draft, int line);

struct row row_of(size_t index, uint32_t value);
/* Finds or adds a port by its name or glob. NULL on error. */
struct draft_port *draft_port(struct draft *draft, int line, const char *title, bool guessed);
/* Whether its section may match several ports. */
bool draft_is_broad(const struct draft_port *port);
/* Copies the cells of `row` that are not UNSET. `port` may be NULL. */
void draft_wish(struct draft *draft, struct draft_port *port, int line, enum wish wish,
		struct row row);
/* Adds the entry, and replaces any other for the same protocol. */
void draft_entry(struct draft *draft, struct draft_port *port, int line, struct app_entry entry);
const char *wish_name(enum wish wish);

/* Returns the notes without duplicates, by line and with the asides last, as a new reference. */
json_t *draft_notes(struct draft *draft);
void draft_clear(struct draft *draft);

/* derive.c, derive_tables.c */
void draft_derive(struct draft *draft, struct draft_port *port);
void derive_ets(struct draft *draft, struct draft_port *port);
void derive_buffers(struct draft *draft, struct draft_port *port);

/* The readers. A script within another file starts at `line`; `argument` is its $1, or NULL. */
void read_script(struct draft *draft, const char *text, int line, const char *argument);
/* False if the text is no trace of `bash -x`. */
bool read_trace(struct draft *draft, char *text);
void read_nmstate(struct draft *draft, char *text);

#endif
