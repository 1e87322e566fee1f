// Clocks the SoC and prints its serial output, until the firmware sends an end-of-transmission.
#include <cstdio>

#include "Vsoc.h"

int main() {
    Vsoc soc;
    soc.serial_source_ready = 1;
    for (long cycle = 0; cycle < 3000000; cycle++) {
        soc.sys_rst = cycle < 8;
        soc.sys_clk = 0;
        soc.eval();
        if (!soc.sys_rst && soc.serial_source_valid) {
            if (soc.serial_source_data == '\4') {
                return 0;
            }
            std::putchar(soc.serial_source_data);
        }
        soc.sys_clk = 1;
        soc.eval();
    }
    std::fputs("the firmware did not finish\n", stderr);
    return 1;
}
