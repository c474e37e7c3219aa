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
#define EXPORT_CONF "'dcbctl export conf' on a host that has run it"
/* On standard error, a trace would lack the commands for which the script redirects that. */
#define A_TRACE "the trace of 'BASH_XTRACEFD=7 bash -x SCRIPT 7>trace'"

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

/* A port may be named only by --port, by its RDMA device, or by that device's PCI address. */
enum port_kind { PORT_NAMED, PORT_GIVEN, PORT_OF_DEVICE, PORT_AT_ADDRESS };

struct draft_port {
	char title[SETTING_SIZE];
	int named_at;
	enum port_kind kind;
	char *key;	     /* tells the unnamed ones apart */
	struct text subject; /* the part of the script's word for it that is not known */
	bool is_mlx5;	     /* a tool that only mlx5 has names it */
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

/*
 * LIKELY is for a test whether a tool, a port or a file is there, which is all that the import
 * assumes. In this order, "and" is the lesser of two values, "or" the greater, and "not" the
 * negative.
 */
enum truth { TRUTH_FALSE = -2, TRUTH_UNLIKELY, TRUTH_UNKNOWN, TRUTH_LIKELY, TRUTH_TRUE };

/* Why commands are being passed over. While SKIMMING, the shell only finds where they end. */
enum leaving {
	LEFT_NOTHING,
	LEFT_BY_CONTINUE,
	LEFT_BY_BREAK,
	LEFT_FUNCTION,
	LEFT_SCRIPT,
	SKIMMING
};

/* The line being read is in a branch of this condition, or behind a branch that has left. */
struct condition {
	int line;
	enum truth reached; /* whether it lets the script get to the line being read */
	size_t id;	    /* 0 for a loop, which treats all its words alike */
	size_t began_at;    /* the draft's `changes` then */
	bool is_set_e;
	struct text about; /* what it has tested, in the form of draft_plain() */
	struct text ports; /* in a `case` on a port, the patterns of the arm */
	enum leaving left;
	enum truth status; /* and the variables, as the branch has left them */
	json_t *variables;
};

struct draft {
	const struct import_request *request;
	struct config_error *error;
	bool failed;
	struct draft_port *ports[DRAFT_PORTS_MAX];
	size_t port_count;
	struct note *notes;
	size_t note_count;
	size_t changes, steps;
	struct condition *conditions;
	size_t condition_count;
	int script_at;	     /* the here-document being read, if it is only written to a file */
	int set_by;	     /* `script_at` when the last setting was made */
	struct text trapped; /* the programs that a trap calls, as a list for among() */
	int vlan_map_at;
	unsigned vlan_priorities; /* to which that egress map sends traffic */
	json_t *pool;		  /* the labels of NMState's narrowest nodeSelector so far */
	bool tracing;		  /* the input is what `bash -x` has printed */
};

/* The arguments of both must be printable. draft_fail() returns false. */
bool draft_fail(struct draft *draft, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void draft_note(struct draft *draft, int line, const char *format, ...) PRINTF_LIKE(3, 4);
/* A note on a line that has nothing to do with DCB. These come last. */
void draft_aside(struct draft *draft, int line, const char *source);
/* Fails because any policy would be a guess, and says what to do instead. */
void draft_refuse(struct draft *draft, int line, const char *cause);
/* A piece of the input, short and printable. */
struct text draft_quote(const char *text, size_t len);
/* A word without its marks and braces, so that "$1", "${1}" and "${1:-}" are the same. */
struct text draft_plain(const char *word, size_t len);
/* Counts work, which loops and aliases can multiply. False once there is any error. */
bool draft_step(struct draft *draft, int line);

struct row row_of(size_t index, uint32_t value);
/* Finds or adds a port by its names or globs, and by `key` unless that is NULL. NULL on error. */
struct draft_port *draft_port(struct draft *draft, int line, const char *title, const char *key);
/*
 * Copies the cells of `row` that are not UNSET. `port` may be NULL. This and the next two fail the
 * import if the change hangs on one of the draft's conditions.
 */
void draft_wish(struct draft *draft, struct draft_port *port, int line, enum wish wish,
		struct row row);
/* Adds the entry, and replaces any other for the same protocol. */
void draft_entry(struct draft *draft, struct draft_port *port, int line, struct app_entry entry);
/* False if the port has no such entry. */
bool draft_remove(struct draft *draft, struct draft_port *port, int line, struct app_entry entry);
const char *wish_name(enum wish wish);

/* Returns the notes without duplicates, by line and with the asides last, as a new reference. */
json_t *draft_notes(struct draft *draft);
void draft_clear(struct draft *draft);

/* unnamed.c. Gives the wishes of RDMA devices to their ports, and checks what --port stands for. */
void draft_place_unnamed(struct draft *draft);

/* derive.c, derive_tables.c */
/* Whether it is a port that gets a section. */
bool draft_has_dcb(const struct draft_port *port);
void draft_derive(struct draft *draft, struct draft_port *port);
void derive_ets(struct draft *draft, struct draft_port *port);
void derive_buffers(struct draft *draft, struct draft_port *port);

/* The readers. A script within another file starts at `line`; `argument` is its $1, or NULL. */
void read_script(struct draft *draft, const char *text, int line, const char *argument);
/* False if the text is no trace of `bash -x`. */
bool read_trace(struct draft *draft, char *text);
void read_nmstate(struct draft *draft, char *text);

#endif
