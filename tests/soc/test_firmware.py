"""The firmware build: what fits, what is rebuilt and what a failure says."""

import pytest

from litepqc.sim.verilator import run
from litepqc.soc.errors import BuildError
from litepqc.soc.memory_map import SIMULATOR_MEMORY
from tests.soc.programs import build, build_text

# The last byte of .data is the last of the image.
FILLER = """
const char table[%d] = {1};
volatile char last[16] = {[15] = 77};
int main(void) { return *(const volatile char *)table + last[15]; }
"""


def test_an_image_may_fill_the_rom_but_not_exceed_it(tmp_path):
    small = build_text(tmp_path, FILLER % 16)
    room = 16 + SIMULATOR_MEMORY.rom - small.image.stat().st_size
    full = build_text(tmp_path, FILLER % room)
    assert full.image.stat().st_size == SIMULATOR_MEMORY.rom
    assert run(full).status == 78
    with pytest.raises(BuildError, match=r"needs 262,1\d\d bytes of ROM .* has 262,144"):
        build_text(tmp_path, FILLER % (room + 16))


@pytest.mark.parametrize("size", [13, 14, 15])
def test_data_is_copied_from_behind_an_odd_amount_of_code(tmp_path, size):
    assert run(build_text(tmp_path, FILLER % size)).status == 78


def test_variables_that_leave_no_stack_are_refused(tmp_path):
    with pytest.raises(BuildError, match="bytes of RAM"):
        build_text(tmp_path, "volatile char big[255 * 1024]; int main(void) { return big[0]; }")


def test_a_change_in_a_nested_header_is_noticed(tmp_path):
    folder = tmp_path / "with space"
    (folder / "sub").mkdir(parents=True)
    (folder / "outer.h").write_text("#define VALUE 1\n")
    text = '#include "outer.h"\nint main(void) { return VALUE; }'
    assert run(build_text(folder, text)).status == 1
    (folder / "outer.h").write_text('#include "sub/inner.h"\n')
    for value in (2, 3):
        (folder / "sub/inner.h").write_text(f"#define VALUE {value}\n")
        assert run(build_text(folder, text)).status == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("int main(void) { return oops; }", r"main\.c:1:.*oops"),
        ("int oops(void); int main(void) { return oops(); }", "undefined reference to .oops"),
        ('#include "oops.h"', r"oops\.h: No such file"),
    ],
)
def test_a_broken_program_gets_one_line_with_the_cause(tmp_path, text, cause):
    with pytest.raises(BuildError, match=cause) as caught:
        build_text(tmp_path, text)
    assert "\n" not in str(caught.value)


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(BuildError, match=r"no C or assembly source at .*absent"):
        build(tmp_path / "absent.c")
