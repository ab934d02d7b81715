/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_STRINGIFY_H
#define SHIM_LINUX_STRINGIFY_H

#define __spell(x)	#x
#define __stringify(x)	__spell(x)

#endif
