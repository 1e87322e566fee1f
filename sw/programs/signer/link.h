/* Frames over the UART. docs/protocol.md gives the format and the rules of recovery. */
#ifndef SIGNER_LINK_H
#define SIGNER_LINK_H

#include <stddef.h>
#include <stdint.h>

#include "protocol.h"

/* Skips bytes until a request's header is intact. */
void link_read_header(wire_header *header);

/* Reads the header's payload, given room for link_padded(header->length) bytes.
 * Returns STATUS_OK or STATUS_BAD_FRAME. */
enum wire_status link_read_payload(const wire_header *header, void *payload);

/* Answers a request. The payload is word-aligned, and zero up to link_padded(length). */
void link_answer(const wire_header *request, enum wire_status status, const void *payload,
                 size_t length);

static inline size_t link_padded(size_t length) {
    return (length + 3) & ~(size_t)3;
}

#endif
