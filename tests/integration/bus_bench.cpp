// Runs the exported library against the exported Verilog. The AXI models share nothing with the
// gateware. They stall at random, and stop the run at any breach of the protocol's rules.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <optional>
#include <random>
#include <vector>

#include "Vlitepqc_engine.h"

extern "C" {
#include "engine/port.h"
#include "litepqc/mldsa.h"
}

#define REQUIRE(condition) require(condition, #condition)

namespace {

Vlitepqc_engine *top;
std::mt19937 generator;
unsigned stall_percent;
long cycles;
// Accesses of this kind get an error response.
enum class Fault { none, reads, writes } fault;

void require(bool holds, const char *rule) {
    if (!holds) {
        std::fprintf(stderr, "cycle %ld: broken: %s\n", cycles, rule);
        std::exit(1);
    }
}

bool go() {
    return generator() % 100 >= stall_percent;
}

// Each mapped buffer gets a window of its own on the bus, with the alignment that it has here.
constexpr unsigned WINDOW_BITS = 16;
struct Window {
    uint8_t *bytes;
    size_t len;
    uint32_t start;
};
std::vector<Window> windows;

uint8_t *mapped(uint32_t address) {
    const Window &window = windows.at(address >> WINDOW_BITS);
    return address - window.start < window.len ? window.bytes + (address - window.start) : nullptr;
}

uint32_t load(uint32_t address) {
    uint32_t word = 0;
    for (unsigned i = 0; i < 4; i++) {
        const uint8_t *byte = mapped(address + i);
        word |= uint32_t(byte ? *byte : generator() & 255) << 8 * i;
    }
    return word;
}

void store(uint32_t address, uint32_t word, unsigned strobes) {
    for (unsigned i = 0; i < 4; i++) {
        if (strobes >> i & 1) {
            uint8_t *inside_a_buffer = mapped(address + i);
            REQUIRE(inside_a_buffer);
            *inside_a_buffer = word >> 8 * i;
        }
    }
}

#include "axi_model.h"

void show(const char *name, const uint8_t *bytes, size_t len) {
    std::printf("%s ", name);
    for (size_t i = 0; i < len; i++) {
        std::printf("%02x", bytes[i]);
    }
    std::puts("");
}

} // namespace

uint32_t engine_port_read(uint32_t offset) {
    return read_register(offset);
}

void engine_port_write(uint32_t offset, uint32_t value) {
    write_register(offset, value);
}

uint32_t engine_port_map(const void *bytes, size_t len) {
    const uint32_t start = windows.size() << WINDOW_BITS | (uintptr_t(bytes) & 4095);
    windows.push_back({static_cast<uint8_t *>(const_cast<void *>(bytes)), len, start});
    return start;
}

void engine_port_acquire(void) {
    REQUIRE(writes_have_landed());
}

// Arguments: the seed of the stalls, and how many cycles in a hundred stall.
int main(int, char **argv) {
    generator.seed(std::atoi(argv[1]));
    stall_percent = std::atoi(argv[2]);
    top = new Vlitepqc_engine;
    reset();

    alignas(64) static uint8_t memory[16384];
    const size_t pk_len = MLDSA_PUBLIC_KEY_BYTES(MLDSA_44);
    const size_t sk_len = MLDSA_PRIVATE_KEY_BYTES(MLDSA_44);
    const size_t sig_len = MLDSA_SIGNATURE_BYTES(MLDSA_44);
    uint8_t *seed = memory + 3, *pk = memory + 61, *sk = memory + 3002, *sig = memory + 7003;
    std::memset(seed, 7, MLDSA_SEED_BYTES);
    mldsa_message message = {};
    message.data = seed;
    message.len = 29;

    auto keygen = [&] { return mldsa_keygen(MLDSA_44, pk, pk_len, sk, sk_len, seed); };
    auto verify = [&] { return mldsa_verify(MLDSA_44, sig, sig_len, &message, pk, pk_len); };
    for (Fault kind : {Fault::reads, Fault::writes}) {
        fault = kind;
        REQUIRE(keygen() == LITEPQC_ERR_HARDWARE);
    }
    fault = Fault::none;
    REQUIRE(keygen() == LITEPQC_OK);
    REQUIRE(mldsa_sign(MLDSA_44, sig, sig_len, &message, sk, sk_len, mldsa_deterministic,
                       nullptr) == LITEPQC_OK);
    show("pk", pk, pk_len);
    show("sk", sk, sk_len);
    show("signature", sig, sig_len);
    REQUIRE(verify() == LITEPQC_OK);
    sig[100] ^= 1;
    REQUIRE(verify() == LITEPQC_ERR_SIGNATURE);
}
