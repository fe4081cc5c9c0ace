// Plays blitbob's vectors to a blitter, one clock a slot, and prints results for `vectors check`.
//
// It reads what `blitbob vectors script` prints, from the file given as +script=FILE. To try your
// own blitter, put it in place of `area_blitter` below.
module bench;
  localparam integer TRANSFERS_KEPT = 64, WORDS = 1 << 20;
  localparam [31:0] POLYNOMIAL = 32'hEDB88320;

  reg clock = 0, reset = 0, free = 0, write = 0;
  reg [1:0] agnus = 0;  // 0 for OCS, 1 for ECS, 2 for AGA
  reg [8:0] register = 0;
  reg [15:0] value = 0, read_data = 0;
  wire transfer, busy, zero, interrupt;
  wire [1:0] channel;  // 0 to 3 for A to D
  wire [20:0] address;
  wire [15:0] write_data;

  area_blitter blitter (.*);

  // RAM is noise that is worked out as it is read, under the words that this vector has written.
  reg [15:0] ram[0:WORDS-1];
  integer written_by[0:WORDS-1];
  integer vector = 0, words;
  reg [31:0] seed, crc;

  function automatic [15:0] word_at(input integer at);
    reg [31:0] x;
    x = (at / 2 + seed * 32'h10001) * 32'h9E3779B1;
    x = (x ^ x >> 15) * 32'h85EBCA77;
    word_at = written_by[at/2] === vector ? ram[at/2] : seed == 0 ? 16'd0 : x[31:16];
  endfunction

  // A simulator cannot sum megabytes for each vector. But a CRC is linear: a changed word changes
  // it by the difference, times x to the power of the bits from there to the end.
  reg [31:0] word_powers[0:1024], block_powers[0:1024];

  function automatic [31:0] times(input [31:0] a, input [31:0] b);
    times = 0;
    for (integer n = 31; n >= 0; n = n - 1) begin
      if (a[n]) times = times ^ b;
      b = b >> 1 ^ (b[0] ? POLYNOMIAL : 32'd0);
    end
  endfunction

  task automatic store(input integer at, input [15:0] word);
    reg [15:0] change;
    integer to_end;
    change = word ^ word_at(at);
    to_end = words - at / 2;
    crc = crc ^ times(
        times({16'd0, change[7:0], change[15:8]}, word_powers[to_end%1024]), block_powers[to_end/1024]
    );
    ram[at/2] = word;
    written_by[at/2] = vector;
  endtask

  string name, blocked, bus, busy_changes, interrupts;
  integer now, bus_count, last_bus;
  reg was_busy;

  function automatic string joined(input string list, input string item);
    if (list == "") joined = item;
    else joined = {list, ",", item};
  endfunction

  task automatic pulse;
    #1 clock = 1;
    #1 clock = 0;
  endtask

  // The blitter says what it wants, the clock gives it that, and its signals are then read.
  task automatic run_slot(input is_free);
    free = is_free;
    #1 read_data = word_at(32'(address));
    if (transfer) begin
      if (channel == 3) store(32'(address), write_data);
      if (bus_count < TRANSFERS_KEPT)
        bus = joined(
            bus, $sformatf("[%0d,\"%c\",%0d,%0d]", now, 8'd65 + 8'(channel), address, word_at(32'(address)))
        );
      bus_count = bus_count + 1;
      last_bus  = now;
    end
    pulse;
    if (busy != was_busy) busy_changes = joined(busy_changes, $sformatf("[%0d,%0d]", now, busy));
    if (interrupt) interrupts = joined(interrupts, $sformatf("%0d", now));
    was_busy = busy;
    now = now + 1;
  endtask

  task automatic run_to(input integer slot);
    while (now < slot) run_slot(blocked[now%blocked.len()] == ".");
  endtask

  integer script, at;
  reg [8*4096-1:0] text;
  reg [7:0] command;

  function automatic integer number;
    integer found;
    if ($fscanf(script, "%d", found) != 1) $fatal(1, "a number is missing in the script");
    number = found;
  endfunction

  function automatic string token;
    if ($fscanf(script, "%s", text) != 1) $fatal(1, "a word is missing in the script");
    token = $sformatf("%0s", text);
  endfunction

  task automatic set_up(input [8:0] which, input [15:0] what);
    {free, write, register, value} = {2'b01, which, what};
    pulse;
    write = 0;
  endtask

  task automatic begin_vector;
    string chipset;
    name = token();
    chipset = token();
    seed = number();
    blocked = token();
    crc = number();
    agnus = chipset == "ocs" ? 2'd0 : chipset == "ecs" ? 2'd1 : 2'd2;
    words = agnus == 0 ? WORDS / 4 : WORDS;
    vector = vector + 1;
    {now, bus_count, last_bus, was_busy} = {32'd0, 32'd0, -32'd1, 1'b0};
    bus = "";
    busy_changes = "";
    interrupts = "";
    reset = 1;
    pulse;
    reset = 0;
    set_up(9'h096, 16'h8640);  // DMAEN, BLTEN and BLTPRI
  endtask

  initial begin
    word_powers[0]  = 32'h80000000;
    block_powers[0] = 32'h80000000;
    for (at = 1; at <= 1024; at = at + 1) word_powers[at] = times(word_powers[at-1], 32'h8000);
    for (at = 1; at <= 1024; at = at + 1) block_powers[at] = times(block_powers[at-1], word_powers[1024]);

    if (!$value$plusargs("script=%s", name)) $fatal(1, "give +script=FILE");
    script = $fopen(name, "r");
    if (script == 0) $fatal(1, "%s cannot be read", name);
    while ($fscanf(script, " %c", command) == 1) begin
      case (command)
        "V": begin_vector;
        "M": begin
          at = number();
          store(at, 16'(number()));
        end
        "S": begin
          at = number();
          set_up(9'(at), 16'(number()));
        end
        "W": begin
          run_to(number());
          register = 9'(number());
          value = 16'(number());
          write = 1;
          run_slot(0);
          write = 0;
        end
        "E": begin
          run_to(number());
          $write("{\"name\":\"%s\",\"bus\":[%s],\"bus_count\":%0d,\"last_bus\":%0d,", name, bus, bus_count, last_bus);
          $display("\"busy\":[%s],\"irq\":[%s],\"zero\":%0d,\"crc\":%0d}", busy_changes, interrupts, zero, crc);
        end
        default: $fatal(1, "the script has an unknown command, %c", command);
      endcase
    end
    $finish(0);
  end
endmodule
