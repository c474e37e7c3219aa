/*
 * What the engine and the NIC process tell each other, one message per datagram. Neither trusts
 * the other's bytes: decoding checks every field. Both ends are the same build, so the format
 * has no version.
 */
#ifndef DCBXD_IPC_MESSAGE_H
#define DCBXD_IPC_MESSAGE_H

#include "core/model/link.h"
#include "core/model/nic_state.h"

#define MESSAGE_MAX 98304

enum message_type {
	/* From the engine. */
	MESSAGE_ATTACH, /* follows; open this link's packet socket */
	MESSAGE_DETACH,
	MESSAGE_READ,
	MESSAGE_WRITE,	   /* write, ticket */
	MESSAGE_SAVE,	   /* data: the state file */
	MESSAGE_KEEP,	   /* data: the file that is kept across reboots */
	MESSAGE_SET_ASIDE, /* data: why that file is damaged or foreign */
	MESSAGE_READ_COUNTERS,
	MESSAGE_GLANCE,	 /* read them between the regular times */
	MESSAGE_REFRESH, /* read the NIC between the regular times, without its functions */
	MESSAGE_TAKE_SURVEY,
	MESSAGE_READ_UNMANAGED, /* follows; read a NIC that is not attached */
	MESSAGE_SYNC,		/* comes back once all before it is done */
	MESSAGE_QUIT,
	MESSAGE_ROSTER,	      /* data: a part of that file; error: EAGAIN unless it is the last */
	MESSAGE_ROSTER_ASIDE, /* data: why that file is damaged or foreign */
	MESSAGE_EVENT, /* data: a line of the history; error: EAGAIN unless it is to reach the disk
			  now */
	MESSAGE_SEEK,  /* data: struct sought_port[] */
	/* From the NIC process. */
	MESSAGE_LINK,	   /* link */
	MESSAGE_LINK_GONE, /* error: EXDEV if it has moved to another namespace */
	MESSAGE_DUMP_BEGIN,
	MESSAGE_DUMP_END,   /* links not mentioned since the beginning are gone */
	MESSAGE_ADDRESSES,  /* data: struct ip_address[] */
	MESSAGE_ATTACHED,   /* state, shared, kept; data: the state file; a socket or an error */
	MESSAGE_STATE,	    /* state, announced */
	MESSAGE_REFRESHED,  /* the same */
	MESSAGE_WRITE_DONE, /* result */
	MESSAGE_COUNTERS,   /* data: struct counter_reading */
	MESSAGE_GLANCED,    /* the same */
	MESSAGE_UNMANAGED_STATE, /* state, shared, kept, survey; data: the state file */
	MESSAGE_SURVEY,	     /* survey; also comes before the answer to a write with a proviso */
	MESSAGE_LOST_ROUTES, /* data: the shell line that restores them, or nothing */
	MESSAGE_POLICY_CHANGED,
	/* These three say that writing such a file has failed, or without an error that it works
	   again. */
	MESSAGE_SAVED,
	MESSAGE_KEPT,
	MESSAGE_ROSTER_SAVED,
	MESSAGE_WHEREABOUTS, /* data: struct sought_port[] */
	/* Between the engine and the policy opener. */
	MESSAGE_LOAD_POLICY,	/* for a reload, which the NIC process follows too */
	MESSAGE_OPEN_POLICY,	/* for a dry run */
	MESSAGE_COMPARE_POLICY, /* the files are sent only if they have changed */
	MESSAGE_POLICY_FILE,	/* data: its name; the file, unless there is an error */
	MESSAGE_POLICY_END,	/* error: EALREADY if they have not */
	MESSAGE_TYPE_COUNT
};

/* To send one, fill in the fields of its type; they are only borrowed. */
struct message {
	uint8_t type;
	uint32_t index;
	uint32_t serial; /* tells this attachment of the link from an earlier one */
	uint16_t error;
	bool announced;
	bool follows;	 /* another function runs DCB for the link's wire */
	bool shared;	 /* the state file may be that of another port with the same address */
	uint32_t ticket; /* the write is made only while the shared word still holds this number */
	struct link_info link;
	struct nic_state state;
	struct nic_write write;
	struct write_result result;
	struct survey survey;
	/* After decoding, these two are views into the datagram. */
	struct bytes kept; /* the file that is kept across reboots */
	struct bytes data;
};

/* free() the data. */
struct bytes message_encode(const struct message *message);
/* Call message_clear() afterwards, whatever it returns. */
bool message_decode(struct bytes datagram, struct message *message);
void message_clear(struct message *message);

#endif
