// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The 9p transport "sync" is virtio, except that it spins until the host has answered. The VM's
 * simulated clock jumps to the next timer whenever the processor is idle, so a task that slept
 * while the host read a file would wake up seconds later.
 */
#include <linux/module.h>
#include <net/9p/9p.h>
#include <net/9p/client.h>
#include <net/9p/transport.h>

static struct p9_trans_module *virtio, sync;

static int request_and_spin(struct p9_client *client, struct p9_req_t *request)
{
	int error = virtio->request(client, request);

	while (!error && READ_ONCE(request->status) < REQ_STATUS_RCVD)
		cpu_relax();
	return error;
}

static int __init sync9p_init(void)
{
	virtio = v9fs_get_trans_by_name("virtio");
	if (!virtio)
		return -ENODEV;
	sync = *virtio;
	sync.name = "sync";
	sync.owner = THIS_MODULE;
	sync.request = request_and_spin;
	/* A request without copies sleeps inside virtio's own code. */
	sync.zc_request = NULL;
	v9fs_register_trans(&sync);
	return 0;
}
module_init(sync9p_init);

MODULE_DESCRIPTION("A 9p transport that never sleeps");
MODULE_LICENSE("Dual MIT/GPL");
