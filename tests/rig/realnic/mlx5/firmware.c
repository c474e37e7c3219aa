// SPDX-License-Identifier: MIT OR GPL-2.0
/* The registers that mlx5's DCB code reads and writes, behind the ACCESS_REG command. */
#include "card.h"

static u8 masked(u8 old, u8 new, u8 mask)
{
	return (old & ~mask) | (new &mask);
}

static int pfcc(struct mlx5_card *card, void *reg, bool write)
{
	struct hardware *hw = &card->port->hw;

	if (write) {
		hw->pfc = masked(hw->pfc, MLX5_GET(pfcc_reg, reg, pfctx),
				 MLX5_GET(pfcc_reg, reg, prio_mask_tx));
		if (!MLX5_GET(pfcc_reg, reg, pptx_mask_n))
			hw->pause_tx = MLX5_GET(pfcc_reg, reg, pptx);
		if (!MLX5_GET(pfcc_reg, reg, pprx_mask_n))
			hw->pause_rx = MLX5_GET(pfcc_reg, reg, pprx);
		if (MLX5_GET(pfcc_reg, reg, critical_stall_mask))
			hw->storm_ms = MLX5_GET(pfcc_reg, reg, device_stall_critical_watermark);
		mlx5_card_arrange_buffers(card);
	}
#ifdef ASKS_WHO_OWNS_BUFFERS
	MLX5_SET(pfcc_reg, reg, buf_ownership,
		 card->host_owns_buffers ? MLX5_BUF_OWNERSHIP_SW_OWNED
					 : MLX5_BUF_OWNERSHIP_FW_OWNED);
#endif
	MLX5_SET(pfcc_reg, reg, pfctx, hw->pfc);
	MLX5_SET(pfcc_reg, reg, pfcrx, hw->pfc);
	MLX5_SET(pfcc_reg, reg, pptx, hw->pause_tx);
	MLX5_SET(pfcc_reg, reg, pprx, hw->pause_rx);
	MLX5_SET(pfcc_reg, reg, device_stall_critical_watermark, hw->storm_ms);
	return 0;
}

static int qtct(struct hardware *hw, void *reg, bool write)
{
	u8 *tc = &hw->prio_tc[MLX5_GET(qtct_reg, reg, prio)];

	if (write)
		*tc = MLX5_GET(qtct_reg, reg, tclass);
	MLX5_SET(qtct_reg, reg, tclass, *tc);
	return 0;
}

/* Groups are served in strict order, so a class that has its group to itself is strict. */
static void derive_scheduling(struct mlx5_card *card)
{
	struct hardware *hw = &card->port->hw;
	int tc, other;

	for (tc = 0; tc < NPRIO; tc++) {
		hw->mbps[tc] =
			card->rate_value[tc] * (card->rate_unit[tc] == MLX5_GBPS_UNIT ? 1000 : 100);
		hw->strict[tc] = true;
		for (other = 0; other < NPRIO; other++)
			hw->strict[tc] &= other == tc || hw->group[other] != hw->group[tc];
	}
}

static int qetcr(struct mlx5_card *card, void *reg, bool write)
{
	struct hardware *hw = &card->port->hw;
	int tc;

	for (tc = 0; tc < NPRIO; tc++) {
		void *row = MLX5_ADDR_OF(qetc_reg, reg, tc_configuration[tc]);

		if (write && MLX5_GET(ets_tcn_config_reg, row, g))
			hw->group[tc] = MLX5_GET(ets_tcn_config_reg, row, group);
		if (write && MLX5_GET(ets_tcn_config_reg, row, b))
			hw->share[tc] = MLX5_GET(ets_tcn_config_reg, row, bw_allocation);
		if (write && MLX5_GET(ets_tcn_config_reg, row, r)) {
			card->rate_unit[tc] = MLX5_GET(ets_tcn_config_reg, row, max_bw_units);
			card->rate_value[tc] = MLX5_GET(ets_tcn_config_reg, row, max_bw_value);
		}
		MLX5_SET(ets_tcn_config_reg, row, group, hw->group[tc]);
		MLX5_SET(ets_tcn_config_reg, row, bw_allocation, hw->share[tc]);
		MLX5_SET(ets_tcn_config_reg, row, max_bw_units, card->rate_unit[tc]);
		MLX5_SET(ets_tcn_config_reg, row, max_bw_value, card->rate_value[tc]);
	}
	derive_scheduling(card);
	return 0;
}

static int qpts(struct hardware *hw, void *reg, bool write)
{
	if (write)
		hw->trust_dscp = MLX5_GET(qpts_reg, reg, trust_state) == MLX5_QPTS_TRUST_DSCP;
	MLX5_SET(qpts_reg, reg, trust_state,
		 hw->trust_dscp ? MLX5_QPTS_TRUST_DSCP : MLX5_QPTS_TRUST_PCP);
	return 0;
}

static int qpdpm(struct hardware *hw, void *reg, bool write)
{
	int dscp;

	for (dscp = 0; dscp < NDSCP; dscp++) {
		void *row = MLX5_ADDR_OF(qpdpm_reg, reg, dscp[dscp]);

		if (write && MLX5_GET16(qpdpm_dscp_reg, row, e))
			hw->dscp[dscp] = MLX5_GET16(qpdpm_dscp_reg, row, prio);
		MLX5_SET16(qpdpm_dscp_reg, row, prio, hw->dscp[dscp]);
	}
	return 0;
}

static int dcbx_param(struct hardware *hw, void *reg, bool write)
{
	if (write)
		hw->agent =
			MLX5_GET(dcbx_param, reg, version_admin) != MLX5E_DCBX_PARAM_VER_OPER_HOST;
	MLX5_SET(dcbx_param, reg, version_oper,
		 hw->agent ? MLX5E_DCBX_PARAM_VER_OPER_AUTO : MLX5E_DCBX_PARAM_VER_OPER_HOST);
	return 0;
}

static int paos(struct rig_port *p, void *reg, bool write)
{
	bool up = MLX5_GET(paos_reg, reg, admin_status) == MLX5_PORT_UP;

	if (write && p->laser && !up && p->open)
		drop_link(p);
	if (write)
		set_laser(p, up);
	MLX5_SET(paos_reg, reg, admin_status, p->laser ? MLX5_PORT_UP : MLX5_PORT_DOWN);
	return 0;
}

/* A port without a link has no speed. */
static int ptys(struct rig_port *p, void *reg)
{
	MLX5_SET(ptys_reg, reg, eth_proto_oper,
		 netif_carrier_ok(p->dev) ? BIT(MLX5E_100GBASE_CR4) : 0);
	return 0;
}

static int access_register(struct mlx5_card *card, u16 id, void *reg, bool write)
{
	struct rig_port *p = card->port;

	switch (id) {
	case MLX5_REG_PFCC:
		return pfcc(card, reg, write);
	case MLX5_REG_QTCT:
		return qtct(&p->hw, reg, write);
	case MLX5_REG_QETCR:
		return qetcr(card, reg, write);
	case MLX5_REG_QPTS:
		return qpts(&p->hw, reg, write);
	case MLX5_REG_QPDPM:
		return qpdpm(&p->hw, reg, write);
	case MLX5_REG_PBMC:
		return mlx5_card_pbmc(card, reg, write);
	case MLX5_REG_PPTB:
		return mlx5_card_pptb(card, reg, write);
	case MLX5_REG_DCBX_PARAM:
		return dcbx_param(&p->hw, reg, write);
	case MLX5_REG_PAOS:
		return paos(p, reg, write);
	case MLX5_REG_PTYS:
		return ptys(p, reg);
	}
	WARN(1, "rig: mlx5 register %#x is not faked\n", id);
	return -EOPNOTSUPP;
}

int mlx5_cmd_do(struct mlx5_core_dev *mdev, void *in, int in_size, void *out, int out_size)
{
	int size = min(in_size, out_size) - MLX5_ST_SZ_BYTES(access_register_in);
	void *reg = MLX5_ADDR_OF(access_register_out, out, register_data);
	bool write = !MLX5_GET(access_register_in, in, op_mod);
	int err;

	if (WARN_ON(MLX5_GET(access_register_in, in, opcode) != MLX5_CMD_OP_ACCESS_REG))
		return -EOPNOTSUPP;
	err = write ? begin_command(card_of(mdev)->port) : 0;
	if (err)
		return err;
	memcpy(reg, MLX5_ADDR_OF(access_register_in, in, register_data), size);
	return access_register(card_of(mdev), MLX5_GET(access_register_in, in, register_id), reg,
			       write);
}

int mlx5_cmd_exec(struct mlx5_core_dev *mdev, void *in, int in_size, void *out, int out_size)
{
	return mlx5_cmd_do(mdev, in, in_size, out, out_size);
}

int mlx5_cmd_check(struct mlx5_core_dev *mdev, int err, void *in, void *out)
{
	return err;
}

static void announce_capabilities(struct mlx5_card *card)
{
	struct mlx5_core_dev *mdev = &card->mdev;
	void *general = card->general.cur;

	mdev->caps.hca[MLX5_CAP_GENERAL] = &card->general;
	mdev->caps.hca[MLX5_CAP_DEBUG] = &card->debug;
	MLX5_SET(cmd_hca_cap, general, vport_group_manager, 1);
	MLX5_SET(cmd_hca_cap, general, qos, 1);
	MLX5_SET(cmd_hca_cap, general, ets, 1);
	MLX5_SET(cmd_hca_cap, general, dcbx, 1);
	MLX5_SET(cmd_hca_cap, general, qcam_reg, 1);
	MLX5_SET(cmd_hca_cap, general, pcam_reg, 1);
	MLX5_SET(debug_cap, card->debug.cur, stall_detect, 1);
	MLX5_SET(qcam_reg, mdev->caps.qcam, qos_access_reg_cap_mask.reg_cap.qpts, 1);
	MLX5_SET(qcam_reg, mdev->caps.qcam, qos_access_reg_cap_mask.reg_cap.qpdpm, 1);
	MLX5_SET(pcam_reg, mdev->caps.pcam, port_access_reg_cap_mask.regs_5000_to_507f.pbmc, 1);
	MLX5_SET(pcam_reg, mdev->caps.pcam, port_access_reg_cap_mask.regs_5000_to_507f.pptb, 1);
	MLX5_SET(pcam_reg, mdev->caps.pcam, feature_cap_mask.enhanced_features.pfcc_mask, 1);
#ifdef ASKS_WHO_OWNS_BUFFERS
	MLX5_SET(pcam_reg, mdev->caps.pcam, feature_cap_mask.enhanced_features.buffer_ownership, 1);
#endif
}

void mlx5_card_power_on(struct mlx5_card *card)
{
	struct rig_port *p = card->port;
	int dscp;

	announce_capabilities(card);
	p->laser = false;
	p->hw.pause_rx = p->hw.pause_tx = true;
	p->hw.trust_dscp = !!(p->options & TRUST_DSCP);
	for (dscp = 0; dscp < NDSCP; dscp++)
		p->hw.dscp[dscp] = dscp / 8;
	card->buffer_total = p->options & SMALL ? 262016 : 2027520;
	mlx5_card_arrange_buffers(card);
	card->host_owns_buffers = p->options & PASSIVE;
}
