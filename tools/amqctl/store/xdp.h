/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The program that runs a device's xdp attachments. It only calls the module, so one
 * serves them all. Whatever returns an int has reported any error, and gives -1.
 */
#ifndef AMQCTL_XDP_H
#define AMQCTL_XDP_H

#include <stdbool.h>

enum xdp_mode { XDP_OFF, XDP_NATIVE, XDP_GENERIC, XDP_UNKNOWN };

/* How the device runs our program. */
enum xdp_mode xdp_mode_of(const char *dev);

/* Fails if the device has another's program or cannot have ours as asked. */
int xdp_check(const char *dev, bool generic);

/* Both do nothing if that is done already. */
int xdp_install(const char *dev, bool generic);
int xdp_remove(const char *dev);

#endif
