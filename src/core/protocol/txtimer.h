/*
 * When to send: the transmit timer machine of IEEE 802.1AB 9.2.9, with deadlines in place of the
 * standard's one-second tick.
 */
#ifndef CORE_PROTOCOL_TXTIMER_H
#define CORE_PROTOCOL_TXTIMER_H

#include "util/cursor.h"
#include "util/time.h"
#include "util/token_bucket.h"

#define TX_FAST_INIT 4
#define TX_CREDIT_MAX 5
#define MSG_FAST_TX SECONDS(1)
#define REINIT_DELAY SECONDS(2)

struct tx_timer {
	bool running;
	bool now;     /* txNow */
	uint8_t fast; /* txFast */
	struct bucket credit;
	msec_t ttr; /* when txTTR reaches 0 */
	msec_t quiet_until;
};

/* Starts with a fast burst, since a lone first frame may be lost while the link trains. */
void tx_start(struct tx_timer *tx, msec_t now);
void tx_stop(struct tx_timer *tx);
/* A shutdown frame went out. */
void tx_shut_down(struct tx_timer *tx, msec_t now);
void tx_new_neighbor(struct tx_timer *tx, msec_t now);
void tx_local_change(struct tx_timer *tx);

/* True if a frame is to go out now, which spends a credit. */
bool tx_poll(struct tx_timer *tx, msec_t interval, msec_t now);
msec_t tx_deadline(const struct tx_timer *tx);

uint16_t tx_ttl(uint32_t interval, uint32_t hold);

#endif
