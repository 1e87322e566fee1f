#include "link.h"

#include <string.h>

#include "hal.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are used as they arrive");

typedef uint32_t __attribute__((may_alias)) word;

/* zlib's CRC-32 over whole words. Keys pass through here, so a table, whose addresses would
 * depend on them, is ruled out. Each word takes one Barrett reduction instead: the carry-less
 * products with floor(x^64 / P) = 0x1F7011641 and P = 0x1DB710641, both bit-reversed. */
static uint32_t crc32(uint32_t crc, const void *data, size_t length) {
    const word *next = data;
    crc = ~crc;
    for (const word *end = next + length / sizeof *next; next != end; next++) {
        uint32_t v = crc ^ *next;
        uint32_t v3 = v ^ v << 1;
        uint32_t q =
            v ^ v << 6 ^ v3 << 9 ^ v << 12 ^ v << 16 ^ v3 << 24 ^ v << 26 ^ v3 << 28 ^ v3 << 30;
        uint32_t q3 = q ^ q >> 1;
        crc = q3 ^ q >> 2 ^ q3 >> 4 ^ q3 >> 7 ^ q3 >> 10 ^ q >> 12 ^ q >> 16 ^ q3 >> 22 ^ q >> 26;
    }
    return ~crc;
}

static uint32_t header_crc(const wire_header *header) {
    return crc32(0, header, offsetof(wire_header, crc));
}

void link_read_header(wire_header *header) {
    uint8_t *window = (uint8_t *)header;
    size_t held = 0;
    for (;;) {
        while (held < sizeof *header) {
            window[held] = hal_uart_read();
            if (window[0] == (WIRE_REQUEST_MAGIC & 0xFF))
                held++;
        }
        if (header->magic == WIRE_REQUEST_MAGIC && header->crc == header_crc(header))
            return;
        do
            memmove(window, window + 1, --held);
        while (held > 0 && window[0] != (WIRE_REQUEST_MAGIC & 0xFF));
    }
}

enum wire_status link_read_payload(const wire_header *header, void *payload) {
    size_t length = link_padded(header->length);
    uint32_t crc;
    if (length == 0)
        return STATUS_OK;
    hal_uart_read_bytes(payload, length);
    hal_uart_read_bytes((uint8_t *)&crc, sizeof crc);
    return crc == crc32(header->crc, payload, length) ? STATUS_OK : STATUS_BAD_FRAME;
}

uint32_t link_begin_answer(const wire_header *request, enum wire_status status, const void *payload,
                           size_t length) {
    wire_header header = {
        .magic = WIRE_RESPONSE_MAGIC,
        .version = WIRE_VERSION,
        .code = (uint8_t)status,
        .session = request->session,
        .sequence = request->sequence,
        .length = (uint16_t)length,
    };
    header.crc = header_crc(&header);
    hal_uart_write_bytes((const uint8_t *)&header, sizeof header);
    hal_uart_write_bytes(payload, link_padded(length));
    return crc32(header.crc, payload, link_padded(length));
}

void link_end_answer(uint32_t crc) {
    hal_uart_write_bytes((const uint8_t *)&crc, sizeof crc);
}
