// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * rdma_cm ignores a device that lacks any of the basic verbs, so they are all here, and refuse.
 * They are cast because they read no argument, and their types differ between kernels.
 */
#include "simrdma.h"

static int refuse(void)
{
	return -EOPNOTSUPP;
}

static void *refuse_object(void)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int agree(void)
{
	return 0;
}

const struct ib_device_ops idle_verbs = {
	.alloc_pd = (void *)refuse,
	.dealloc_pd = (void *)refuse,
	.create_qp = (void *)refuse,
	.modify_qp = (void *)refuse,
	.destroy_qp = (void *)refuse,
	.post_send = (void *)refuse,
	.post_recv = (void *)refuse,
	.create_cq = (void *)refuse,
	.destroy_cq = (void *)refuse,
	.poll_cq = (void *)refuse,
	.req_notify_cq = (void *)refuse,
	.get_dma_mr = (void *)refuse_object,
	.reg_user_mr = (void *)refuse_object,
	.dereg_mr = (void *)refuse,
	/* A server that listens on every device would fail if one iWARP device refused. */
	.iw_create_listen = (void *)agree,
	.iw_destroy_listen = (void *)agree,
	/* The core allocates these objects before it asks. */
	.size_ib_pd = sizeof(struct ib_pd),
	.size_ib_cq = sizeof(struct ib_cq),
	.size_ib_qp = sizeof(struct ib_qp),
};
