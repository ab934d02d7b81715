/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_PACKET_FRAME_H
#define AMQ_PACKET_FRAME_H

#include "list.h"

/* For a device's ingress, and for the prerouting of the IP layer and of bridges. */
nf_hookfn amq_run_ingress, amq_run_redirected;

/* Returns whether to drop the frame. */
bool amq_run_xdp(const struct amq_list *list, struct net_device *dev, struct amq_cursor *frame);

#endif
