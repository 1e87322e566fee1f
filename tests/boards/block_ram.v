// RAMB18E1 (BUS = 16) and RAMB36E1 (BUS = 32) as Yosys uses them: one clock, read before
// write, and no output register.
`timescale 1ns / 1ps

module block_ram #(
    parameter BUS = 32, FILE = "", RAM_MODE = "TDP",
    parameter READ_WIDTH_A = 0, READ_WIDTH_B = 0, WRITE_WIDTH_A = 0, WRITE_WIDTH_B = 0
) (
    input CLKARDCLK, CLKBWRCLK, ENARDEN, ENBWREN, RSTRAMARSTRAM, RSTRAMB,
    input REGCEAREGCE, REGCEB, RSTREGARSTREG, RSTREGB,
    input [15:0] ADDRARDADDR, ADDRBWRADDR,
    input [7:0] WEA, WEBWE,
    input [BUS-1:0] DIADI, DIBDI,
    input [BUS/8-1:0] DIPADIP, DIPBDIP,
    output [BUS-1:0] DOADO, DOBDO,
    output [BUS/8-1:0] DOPADOP, DOPBDOP
);
    localparam BYTES = 128 * BUS;
    localparam SIMPLE = RAM_MODE == "SDP";

    reg [8:0] bytes[0:BYTES-1];  // Each with its parity bit on top.
    initial if (FILE != "") $readmemh(FILE, bytes);

    // Addresses count bits. A word is its parity bits above 64 data bits.
    function automatic integer first_byte(input [15:0] address, input integer width);
        first_byte = address[14:3] % BYTES & ~(width < 9 ? 0 : width / 9 - 1);
    endfunction

    function automatic [71:0] read(input [15:0] address, input integer width);
        read = 0;
        for (integer i = 0; i < (width + 8) / 9; i = i + 1)
            {read[64+i], read[8*i+:8]} = bytes[first_byte(address, width)+i];
        if (width < 9) read = read[7:0] >> (address[2:0] & -width) & (1 << width) - 1;
    endfunction

    task automatic write(input [15:0] address, input integer width, input [7:0] enable,
                         input [63:0] data, input [7:0] parity);
        for (integer i = 0; i < width / 9; i = i + 1)
            if (enable[i]) bytes[first_byte(address, width)+i] = {parity[i], data[8*i+:8]};
        if (width < 9 && enable[0])
            for (integer i = 0; i < width; i = i + 1)
                bytes[first_byte(address, width)][(address[2:0]&-width)+i] = data[i];
    endtask

    reg [71:0] a = 0, b = 0;
    always @(posedge CLKARDCLK) begin
        if (ENARDEN) a <= RSTRAMARSTRAM ? 0 : read(ADDRARDADDR, READ_WIDTH_A);
        if (ENBWREN) b <= RSTRAMB ? 0 : read(ADDRBWRADDR, READ_WIDTH_B);
        if (ENARDEN) write(ADDRARDADDR, WRITE_WIDTH_A, WEA, DIADI, DIPADIP);
        if (ENBWREN && SIMPLE)
            write(ADDRBWRADDR, WRITE_WIDTH_B, WEBWE, {DIBDI, DIADI}, {DIPBDIP, DIPADIP});
        if (ENBWREN && !SIMPLE) write(ADDRBWRADDR, WRITE_WIDTH_B, WEBWE, DIBDI, DIPBDIP);
    end

    assign DOADO   = a[0+:BUS];
    assign DOPADOP = a[64+:BUS/8];
    assign DOBDO   = SIMPLE ? a[BUS+:BUS] : b[0+:BUS];
    assign DOPBDOP = SIMPLE ? a[64+BUS/8+:BUS/8] : b[64+:BUS/8];
endmodule
