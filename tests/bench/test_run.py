"""`litepqc run`."""

import hashlib

import pytest

LEAN = ["--set", "engine=false"]

PROGRAM = r"""
#include <stdio.h>
#include "hal.h"
#include "litepqc/hash.h"
#include "xpqc.h"

__attribute__((noipa)) static void spin(int n) { while (n--) __asm__ volatile(""); }
__attribute__((noipa)) static void spin_longer(int n) { while (n--) __asm__ volatile(""); }

int main(void) {
    uint8_t byte = hal_uart_read(), digest[32];
    litepqc_hash(LITEPQC_SHA3_256, digest, 32, &byte, 1);
    spin(1000);
    spin_longer(3000);
    printf("%02x %ld\n", digest[0], (long)xpqc_caddq(-OFFSET));
    return 0;
}
"""
OUTPUT = f"{hashlib.sha3_256(b'A').hexdigest()[:2]} {8380417 - 5}\n"


@pytest.fixture
def source(tmp_path):
    def write(text, name="my program.c"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_program_uses_library_and_intrinsics_and_its_elf_runs_again(litepqc, source, tmp_path):
    common = [*LEAN, "--input", source("A", "input")]
    elf = tmp_path / "kept.elf"
    assert litepqc("run", source(PROGRAM), *common, "--cflags=-DOFFSET=5", "--elf", elf) == OUTPUT
    assert litepqc("run", elf, *common, "--device", "spike") == OUTPUT
    assert "instructions" in litepqc.err

    summary = litepqc.json("run", elf, *common, "--functions")
    functions = summary["functions"]
    assert functions["spin_longer"] == pytest.approx(3 * functions["spin"], rel=0.05)
    assert sum(functions.values()) == pytest.approx(summary["cycles"], abs=100)
    assert "other gateware" in litepqc.error("run", elf, "--device", "spike")

    elf.write_bytes(elf.read_bytes()[:5000])
    assert "kept.elf" in litepqc.error("run", elf, *common)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("int main(void) { return 3; }", "status 3"),
        ("int main(void) { for (;;) {} }", "no end after 100,000 cycles"),
        ('int main(void) { __asm__(".word 0"); }', "trap: illegal instruction at 0x2000"),
        ("int main(void) { return }", "error: expected"),
        ("int helper;", "undefined reference to `main'"),
        ("volatile char big[1 << 20]; int main(void) { return big[9]; }", "does not fit"),
        ("#include <stdio.h>\nint main(void) { return getchar(); }", "waiting for input"),
    ],
    ids=["status", "endless", "trap", "syntax", "no-main", "too-large", "no-input"],
)
def test_bad_program_is_explained(litepqc, source, text, complaint):
    assert complaint in litepqc.error("run", source(text), *LEAN, "--max-cycles", 100_000)


def test_timeout_ends_an_endless_program(litepqc, source):
    words = [source("int main(void) { for (;;) {} }"), *LEAN, "--timeout", 0.2]
    assert "within 0.2 s" in litepqc.error("run", *words)


def test_bad_files_are_explained_and_left_alone(litepqc, source, tmp_path):
    assert "no such file" in litepqc.error("run", tmp_path / "absent.c")
    assert "neither" in litepqc.error("run", source("text", "notes.txt"))
    program = source(PROGRAM)
    assert "it is the program" in litepqc.error("run", program, "--trace", program)
    assert "need --device rtl" in litepqc.error("run", program, "--functions", "--device", "spike")
    assert program.read_text() == PROGRAM


@pytest.mark.slow
def test_trace_is_an_fst_file(litepqc, source, tmp_path):
    trace = tmp_path / "waves.fst"
    litepqc("run", source("int main(void) { return 0; }"), *LEAN, "--trace", trace)
    content = trace.read_bytes()
    assert content[:9] == b"\0" + (329).to_bytes(8, "big") and len(content) > 10_000
