/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQCTL_HANDOVER_H
#define AMQCTL_HANDOVER_H

/* Becomes @program of the loaded module's release, if that is another and was kept. */
void hand_over(const char *program, char **argv);

#endif
