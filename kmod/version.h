/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AMQ_VERSION
#define AMQ_VERSION "0.2.0"
#endif
