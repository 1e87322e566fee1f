/* A label on one line and its number on the next, as pqm4's scripts read them. */
#ifndef LITEPQC_PQM4_SENDFN_H
#define LITEPQC_PQM4_SENDFN_H

#include "hal.h"

static inline void send_unsignedll(const char *label, unsigned long long value) {
    hal_send_str(label);
    hal_print_decimal(value);
    hal_send_str("");
}

#define send_unsigned send_unsignedll

#endif
