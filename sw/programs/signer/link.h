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

/* Sends all of an answer but its CRC, which it returns for link_end_answer. The payload is not
 * empty, is word-aligned, and is zero up to link_padded(length). */
uint32_t link_begin_answer(const wire_header *request, enum wire_status status, const void *payload,
                           size_t length);
void link_end_answer(uint32_t crc);

static inline size_t link_padded(size_t length) {
    return (length + 3) & ~(size_t)3;
}

#endif
