// SPDX-License-Identifier: MIT OR GPL-2.0
/* The admin queue's DCB commands. The hardware runs whatever the last local MIB said. */
#include "card.h"

#define IEEE(subtype) (ICE_IEEE_8021QAZ_OUI << 8 | (subtype))
#define DSCP(subtype) ((u32)ICE_DSCP_OUI << 8 | (subtype))

static void take_shares(struct hardware *hw, const u8 *tables)
{
	int tc;

	for (tc = 0; tc < NPRIO; tc++) {
		hw->share[tc] = tables[tc];
		hw->strict[tc] = tables[NPRIO + tc] == IEEE_8021QAZ_TSA_STRICT;
	}
}

static void take_tlv(struct ice_card *card, u32 kind, const u8 *body)
{
	struct hardware *hw = &card->port->hw;
	int prio;

	switch (kind) {
	case IEEE(ICE_IEEE_SUBTYPE_ETS_CFG):
		for (prio = 0; prio < NPRIO; prio++)
			hw->prio_tc[prio] = body[1 + prio / 2] >> (prio % 2 ? 0 : 4) & 15;
		take_shares(hw, body + 5);
		break;
	case DSCP(ICE_DSCP_SUBTYPE_TCBW):
		/* This mode sends no table: a priority is its own class, if there is one. */
		for (prio = 0; prio < NPRIO; prio++)
			hw->prio_tc[prio] =
				prio < card->pf.hw.func_caps.common_cap.maxtc ? prio : 0;
		take_shares(hw, body + 5);
		break;
	case DSCP(ICE_DSCP_SUBTYPE_DSCP2UP):
		memcpy(hw->dscp, body, NDSCP);
		break;
	case IEEE(ICE_IEEE_SUBTYPE_PFC_CFG):
	case DSCP(ICE_DSCP_SUBTYPE_PFC):
		hw->pfc = body[1];
		break;
	}
}

static int set_mib(struct ice_card *card, const u8 *mib, u16 size)
{
	const u8 *tlv;

	card->mib_size = min_t(u16, size, sizeof(card->mib) - ETH_HLEN);
	memcpy(card->mib, mib, card->mib_size);
	for (tlv = mib; tlv + 6 <= mib + size; tlv += 2 + (be16_to_cpup((__be16 *)tlv) & 511))
		take_tlv(card, be32_to_cpup((__be32 *)(tlv + 2)), tlv + 6);
	netdev_info(card->port->dev, "rig: local MIB set, PFC %#x\n", card->port->hw.pfc);
	return 0;
}

static int set_pfc_mode(struct hardware *hw, const struct ice_aq_desc *desc)
{
	hw->trust_dscp = desc->params.set_query_pfc_mode.pfc_mode == ICE_AQC_PFC_DSCP_BASED_PFC;
	return 0;
}

static int not_found(struct ice_hw *hw)
{
	hw->adminq.sq_last_status = ICE_AQ_RC_ENOENT;
	return -EIO;
}

/* The agent hears nobody, so there is never a remote MIB. */
static int get_mib(struct ice_card *card, const struct ice_aq_desc *desc, u8 *frame)
{
	if ((desc->params.lldp_get_mib.type & ICE_AQ_LLDP_MIB_TYPE_M) != ICE_AQ_LLDP_MIB_LOCAL)
		return not_found(&card->pf.hw);
	memcpy(frame + ETH_HLEN, card->mib, card->mib_size);
	return 0;
}

static int set_agent(struct ice_card *card, bool on)
{
	u32 status = on ? ICE_DCBX_STATUS_DONE : ICE_DCBX_STATUS_DIS;

	card->port->hw.agent = on;
	wr32(&card->pf.hw, PRTDCB_GENS, status << PRTDCB_GENS_DCBX_STATUS_S);
	return 0;
}

int ice_aq_send_cmd(struct ice_hw *hw, struct ice_aq_desc *desc, void *buf, u16 size,
		    struct ice_sq_cd *cd)
{
	struct ice_card *card = card_of(hw);
	struct rig_port *p = card->port;

	hw->adminq.sq_last_status = ICE_AQ_RC_OK;
	switch (le16_to_cpu(desc->opcode)) {
	case ice_aqc_opc_lldp_set_local_mib:
		return begin_command(p) ?: set_mib(card, buf, size);
	case ice_aqc_opc_set_pfc_mode:
		return begin_command(p) ?: set_pfc_mode(&p->hw, desc);
	case ice_aqc_opc_lldp_get_mib:
		return get_mib(card, desc, buf);
	case ice_aqc_opc_get_cee_dcb_cfg:
		return not_found(hw);
	case ice_aqc_opc_query_port_ets:
		/* No class has a scheduler node, which keeps the driver out of its tree. */
		memset(((struct ice_aqc_port_ets_elem *)buf)->tc_node_teid, 0xff,
		       sizeof_field(struct ice_aqc_port_ets_elem, tc_node_teid));
		return 0;
	case ice_aqc_opc_lldp_start:
		return set_agent(card, true);
	case ice_aqc_opc_lldp_stop:
		return set_agent(card, false);
	case ice_aqc_opc_lldp_set_mib_change:
	case ice_aqc_opc_lldp_stop_start_specific_agent:
		return 0;
	}
	WARN(1, "rig: ice command %#x is not faked\n", le16_to_cpu(desc->opcode));
	return -EOPNOTSUPP;
}

int ice_aq_get_phy_caps(struct ice_port_info *pi, bool qualified, u8 mode,
			struct ice_aqc_get_phy_caps_data *caps, struct ice_sq_cd *cd)
{
	const struct hardware *hw = &card_of(pi->hw)->port->hw;

	caps->caps = (hw->pause_rx ? ICE_AQC_PHY_EN_RX_LINK_PAUSE : 0) |
		     (hw->pause_tx ? ICE_AQC_PHY_EN_TX_LINK_PAUSE : 0);
	return 0;
}

/* Global pause belongs to the PHY, which takes a new configuration by restarting the link. */
int ice_set_fc(struct ice_port_info *pi, u8 *failures, bool restart)
{
	struct rig_port *p = card_of(pi->hw)->port;
	bool rx = pi->fc.req_mode == ICE_FC_FULL || pi->fc.req_mode == ICE_FC_RX_PAUSE;
	bool tx = pi->fc.req_mode == ICE_FC_FULL || pi->fc.req_mode == ICE_FC_TX_PAUSE;
	int err;

	if (rx == p->hw.pause_rx && tx == p->hw.pause_tx)
		return 0;
	err = begin_command(p);
	if (err)
		return err;
	p->hw.pause_rx = rx;
	p->hw.pause_tx = tx;
	if (restart)
		drop_link(p);
	return 0;
}

int ice_card_power_on(struct ice_card *card)
{
	struct ice_hw *hw = &card->pf.hw;

	hw->hw_addr = (u8 __iomem *)vzalloc(PRTDCB_GENS + PAGE_SIZE);
	if (!hw->hw_addr)
		return -ENOMEM;
	hw->func_caps.common_cap.dcb = 1;
	hw->func_caps.common_cap.maxtc = card->port->options & SMALL ? 4 : 8;
	return set_agent(card, card->port->hw.agent);
}
