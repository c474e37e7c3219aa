#include "core/protocol/txtimer.h"

#define CREDIT_REFILL SECONDS(1)

void tx_start(struct tx_timer *tx, msec_t now)
{
	*tx = (struct tx_timer){
		.running = true,
		.fast = TX_FAST_INIT,
		.ttr = later(now, tx->quiet_until),
		.quiet_until = tx->quiet_until,
	};
}

void tx_stop(struct tx_timer *tx)
{
	tx->running = false;
}

void tx_shut_down(struct tx_timer *tx, msec_t now)
{
	tx_stop(tx);
	tx->quiet_until = now + REINIT_DELAY;
}

void tx_new_neighbor(struct tx_timer *tx, msec_t now)
{
	if (tx->fast == 0)
		tx->fast = TX_FAST_INIT;
	tx->ttr = now;
}

void tx_local_change(struct tx_timer *tx)
{
	tx->now = true;
}

msec_t tx_deadline(const struct tx_timer *tx)
{
	msec_t allowed =
		later(bucket_ready_at(tx->credit, TX_CREDIT_MAX, CREDIT_REFILL), tx->quiet_until);

	if (!tx->running)
		return NEVER;
	return tx->now ? allowed : later(allowed, tx->ttr);
}

bool tx_poll(struct tx_timer *tx, msec_t interval, msec_t now)
{
	if (now < tx_deadline(tx))
		return false;
	if (now >= tx->ttr && tx->fast > 0)
		tx->fast--;
	tx->now = false;
	tx->ttr = now + (tx->fast > 0 ? MSG_FAST_TX : interval);
	bucket_take(&tx->credit, CREDIT_REFILL, now);
	return true;
}

uint16_t tx_ttl(uint32_t interval, uint32_t hold)
{
	uint32_t ttl = interval * hold + 1;

	return ttl < UINT16_MAX ? (uint16_t)ttl : UINT16_MAX;
}
