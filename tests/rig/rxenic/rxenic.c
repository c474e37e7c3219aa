// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Makes soft RoCE behave as a NIC does in two ways, while this module is loaded.
 *
 * A NIC receives in a VRF. Soft RoCE gets its packets from the IP stack, which by then has put the
 * VRF in the place of the port, so it drops them. Here it gets them before that.
 *
 * A NIC also has GIDs for RoCEv1, so rdma_cm's mode can be set wrong. Soft RoCE refuses to send
 * from such a GID, which ends a connection as the first router would.
 */
#include <linux/module.h>
#include <linux/netfilter.h>
#include <net/ip.h>
#include <net/udp.h>
#include <rdma/ib_verbs.h>

static bool is_roce(struct sk_buff *skb, u8 family)
{
	u8 protocol = family == NFPROTO_IPV4 ? ip_hdr(skb)->protocol : ipv6_hdr(skb)->nexthdr;

	return protocol == IPPROTO_UDP &&
	       pskb_may_pull(skb, skb_transport_offset(skb) + sizeof(struct udphdr)) &&
	       udp_hdr(skb)->dest == htons(ROCE_V2_UDP_DPORT);
}

/* Soft RoCE has one receiver for both families, which checks the address against its GIDs. */
static unsigned int take_roce(void *unused, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct sock *sk;

	if (!netif_is_l3_slave(skb->dev) || !is_roce(skb, state->pf))
		return NF_ACCEPT;
	sk = udp4_lib_lookup(&init_net, 0, 0, 0, htons(ROCE_V2_UDP_DPORT), 0);
	if (!sk)
		return NF_ACCEPT;
	if (udp_sk(sk)->encap_rcv) {
		skb_pull(skb, skb_transport_offset(skb));
		udp_sk(sk)->encap_rcv(sk, skb);
	} else {
		kfree_skb(skb);
	}
	sock_put(sk);
	return NF_STOLEN;
}

static const struct nf_hook_ops hooks[] = {
	{ .hook = take_roce, .pf = NFPROTO_IPV4, .hooknum = NF_INET_PRE_ROUTING },
	{ .hook = take_roce, .pf = NFPROTO_IPV6, .hooknum = NF_INET_PRE_ROUTING },
};

/* Only the addresses that are added from now on get both kinds of GID. */
static int offer_v1(struct ib_device *device)
{
	if (device->ops.driver_id == RDMA_DRIVER_RXE)
		device->port_data[1].immutable.core_cap_flags |= RDMA_CORE_CAP_PROT_ROCE;
	return 0;
}

static struct ib_client client = { .name = "rxenic", .add = offer_v1 };

static int __init rxenic_init(void)
{
	int err = nf_register_net_hooks(&init_net, hooks, ARRAY_SIZE(hooks));

	if (err)
		return err;
	err = ib_register_client(&client);
	if (err)
		nf_unregister_net_hooks(&init_net, hooks, ARRAY_SIZE(hooks));
	return err;
}
module_init(rxenic_init);

static void __exit rxenic_exit(void)
{
	ib_unregister_client(&client);
	nf_unregister_net_hooks(&init_net, hooks, ARRAY_SIZE(hooks));
}
module_exit(rxenic_exit);

MODULE_DESCRIPTION("Soft RoCE with VRFs and RoCEv1 GIDs, for tests");
MODULE_LICENSE("Dual MIT/GPL");
