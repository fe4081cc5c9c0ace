// A small blitter for the bench to drive: area mode with fill, exact to the slot.
//
// Left out: lines, writes during a blit, DMACON, and all that ECS and AGA add but their addresses.
module area_blitter (
    input clock,  // one a slot
    input reset,
    input [1:0] agnus,
    input free,  // no other DMA has the slot
    input write,
    input [8:0] register,
    input [15:0] value,
    output transfer,
    output [1:0] channel,
    output [20:0] address,
    input [15:0] read_data,
    output reg [15:0] write_data,
    output reg busy,
    output reg zero,
    output interrupt
);
  localparam [1:0] A = 0, B = 1, C = 2, D = 3;
  // A word is a walk through P1, perhaps P2, P3, and perhaps P4, one for each free slot.
  localparam [2:0] P1 = 0, P2 = 1, P3 = 2, P4 = 3, START_1 = 4, START_2 = 5, REST = 6;

  reg [15:0] con0, con1, first_mask, last_mask, a_data, c_data, previous_a, previous_b, shifted_b;
  reg [20:0] pointers[0:3];
  reg [15:0] modulos[0:3];
  reg [5:0] width, column;
  reg [9:0] rows;
  reg [2:0] phase;
  reg [1:0] word_ended;  // D becomes due two slots after its word is computed
  reg [3:0] finished;  // and the interrupt comes three after the last
  reg started, d_due, carry, all_zero;

  wire uses_d = con0[8], descending = con1[1], fills = con1[4:3] != 0;
  wire fetches = phase == P1 && con0[11] || phase == P2 || phase == P3 && con0[9];
  wire due = d_due || word_ended[0];
  wire stores = due && !fetches && phase != P1;
  wire has_p4 = uses_d && (con0[9] || fills);
  wire ends_word = phase == P4 || phase == P3 && !has_p4;
  wire last_column = column + 6'd1 == width;

  assign transfer = free && (fetches || stores);
  assign channel = fetches ? phase[1:0] : D;
  assign address = pointers[channel] & (agnus == 0 ? 21'h07FFFE : 21'h1FFFFE);
  assign interrupt = finished[0];

  // D runs a word late, so its row ends when the next one has begun.
  wire ends_row = fetches ? last_column : column == 0;
  wire [20:0] distance = 21'd2 + (ends_row ? 21'($signed(modulos[channel])) : 21'd0);

  function automatic [15:0] shift(input [15:0] previous, input [15:0] word, input [3:0] count);
    shift = descending ? 16'({word, previous} >> (5'd16 - 5'(count))) : 16'({previous, word} >> count);
  endfunction

  wire [15:0] masked_a = a_data & (column == 0 ? first_mask : 16'hFFFF) & (last_column ? last_mask : 16'hFFFF);
  wire [15:0] c = phase == P3 && con0[9] ? read_data : c_data;

  // The next carry, above the result.
  function automatic [16:0] compute(input [15:0] a);
    compute[16] = carry;
    for (integer n = 0; n < 16; n = n + 1) begin
      compute[n] = con0[{1'b0, a[n], shifted_b[n], c[n]}];
      if (fills) begin
        compute[16] = compute[16] ^ compute[n];
        compute[n]  = compute[16] || compute[n] && !con1[4];
      end
    end
  endfunction

  // The registers of the four channels are in the order C, B, A, D.
  function automatic [1:0] channel_of(input [1:0] place);
    channel_of = place == 3 ? D : C - place;
  endfunction

  task automatic load(input [1:0] into, input [15:0] word);
    if (into == A) a_data <= word;
    if (into == B) {previous_b, shifted_b} <= {word, shift(previous_b, word, con1[15:12])};
    if (into == C) c_data <= word;
  endtask

  task automatic end_word(input [16:0] computed);
    {carry, write_data} <= {last_column ? con1[2] : computed[16], computed[15:0]};
    previous_a <= masked_a;
    all_zero <= all_zero && computed[15:0] == 0;
    word_ended[1] <= uses_d;
    column <= last_column ? 6'd0 : column + 6'd1;
    if (last_column) rows <= rows - 10'd1;
    if (last_column && rows == 1) {phase, busy, finished[3]} <= {REST, 2'b01};
    else phase <= P1;
  endtask

  always @(posedge clock) begin
    zero <= all_zero;
    word_ended <= word_ended >> 1;
    finished <= finished >> 1;
    d_due <= due && !(free && stores);

    if (transfer) begin
      pointers[channel] <= descending ? address - distance : address + distance;
      load(channel, read_data);
    end
    if (started) begin
      {started, busy, phase, column} <= {2'b01, START_1, 6'd0};
      {previous_a, previous_b, carry} <= {32'd0, con1[2]};
    end else if (free) begin
      if (ends_word) end_word(compute(shift(previous_a, masked_a, con0[15:12])));
      else if (phase == START_1) {phase, all_zero} <= {START_2, 1'b1};
      else if (phase == START_2) phase <= P1;
      else if (phase == P1 && !con0[10]) phase <= P3;
      else if (phase != REST) phase <= phase + 3'd1;
    end

    if (write) begin
      if (register == 9'h040) con0 <= value;
      if (register == 9'h042) con1 <= value;
      if (register == 9'h044) first_mask <= value;
      if (register == 9'h046) last_mask <= value;
      if (register >= 9'h048 && register < 9'h058) begin
        if (register[1]) pointers[channel_of(register[3:2]^2'd2)][15:0] <= value;
        else pointers[channel_of(register[3:2]^2'd2)][20:16] <= value[4:0];
      end
      if (register == 9'h058) {started, rows, width} <= {1'b1, value};
      if (register[8:3] == 6'h0C) modulos[channel_of(register[2:1])] <= value & 16'hFFFE;
      if (register[8:3] == 6'h0E) load(channel_of(register[2:1]), value);
    end

    if (reset) begin
      {con0, con1, first_mask, last_mask, a_data, c_data, previous_a, previous_b, shifted_b} <= 0;
      {started, d_due, carry, all_zero, busy, zero, word_ended, finished, column} <= 0;
      phase <= REST;
      for (integer n = 0; n < 4; n = n + 1) {pointers[n], modulos[n]} <= 0;
    end
  end
endmodule
