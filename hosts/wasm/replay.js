// Plays what `blitbob vectors script` prints to the WebAssembly blitter, and prints the results.
//
//     node replay.js blitbob.wasm stepped|batched bytes|words < SCRIPT
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { Blitter, Signal } from "./blitbob.js";

const TRANSFERS_KEPT = 64;
const SPAN = 1000;

const [file, engine, layout] = process.argv.slice(2);
if (!["stepped", "batched"].includes(engine) || (layout !== "bytes" && layout !== "words")) {
  throw new Error("usage: replay.js blitbob.wasm stepped|batched bytes|words < SCRIPT");
}
const wasm = await WebAssembly.compile(readFileSync(file));
/** @type {Map<number, Uint16Array>} */
const seeded = new Map();

/** @param {number} seed */
function noise(seed) {
  const make = (/** @type {number} */ _, /** @type {number} */ n) => {
    const x = Math.imul(n + Math.imul(seed, 0x10001), 0x9e3779b1);
    return seed && Math.imul(x ^ (x >>> 15), 0x85ebca77) >>> 16;
  };
  const words = seeded.get(seed) ?? new Uint16Array(1 << 20).map(make);
  seeded.set(seed, words);
  return words;
}

class Bench {
  now = 0;
  wasBusy = 0;
  count = 0;
  last = -1;
  /** @type {Record<"bus" | "busy" | "irq", unknown[]>} */
  seen = { bus: [], busy: [], irq: [] };

  /**
   * @param {Blitter} blitter
   * @param {string} blocked
   */
  constructor(blitter, blocked) {
    this.blitter = blitter;
    this.isFree = (/** @type {number} */ slot) => blocked[slot % blocked.length] === ".";
  }

  noteSignals() {
    const { signals } = this.blitter;
    if ((signals & Signal.BUSY) !== this.wasBusy) this.seen.busy.push([this.now - 1, (this.wasBusy ^= 1)]);
    if (signals & Signal.INTERRUPT) this.seen.irq.push(this.now - 1);
  }

  /** @param {boolean} free */
  slot(free) {
    if (this.blitter.slot(free) & Signal.TOOK_BUS && this.blitter.activity.kind !== "held") {
      const { kind, address, word } = this.blitter.activity;
      if (this.count++ < TRANSFERS_KEPT) this.seen.bus.push([this.now, kind, address, word]);
      this.last = this.now;
    }
    this.now++;
    this.noteSignals();
  }

  /** @param {number} end */
  runTo(end) {
    while (this.now < end) {
      // BBUSY rises with the write itself, so a batch would not stop for it.
      if (engine === "stepped" || (this.blitter.signals & Signal.BUSY) !== this.wasBusy) {
        this.slot(this.isFree(this.now));
        continue;
      }
      const [length, free] = [Math.min(SPAN, end - this.now), new Uint8Array(SPAN / 8)];
      for (let n = 0; n < length; n++) free[n >> 3] |= Number(this.isFree(this.now + n)) << n % 8;
      this.now += this.blitter.run(free, 0, length);
      this.noteSignals();
    }
  }
}

for (const vector of readFileSync(0, "utf8").split(/^V /m).slice(1)) {
  const [[name, chipset, seed, blocked], ...lines] = vector.trim().split(/\r?\n/).map((line) => line.split(" "));
  const agnus = /** @type {"ocs" | "ecs" | "aga"} */ (chipset);
  const blitter = await Blitter.create(wasm, { agnus, ramBytes: agnus === "ocs" ? 512 << 10 : 2 << 20, layout });
  const [bench, { words, bytes }] = [new Bench(blitter, blocked), blitter];
  const swap = () => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).swap16();
  const numbers = (/** @type {string} */ command) => lines.filter((line) => line[0] === command).map((line) => line.slice(1).map(Number));

  words.set(noise(Number(seed)).subarray(0, words.length));
  for (const [address, word] of numbers("M")) words[address >> 1] = word;
  if (layout === "bytes") swap();
  for (const [register, value] of [[0x096, 0x8640], ...numbers("S")]) blitter.write(register, value, "copper");
  for (const [slot, register, value] of numbers("W")) {
    bench.runTo(slot);
    bench.slot(false);
    blitter.write(register, value, "copper");
  }
  bench.runTo(numbers("E")[0][0]);
  if (layout === "words") swap();

  const { bus, busy, irq } = bench.seen;
  const transfers = engine === "stepped" ? { bus, bus_count: bench.count, last_bus: bench.last } : {};
  console.log(JSON.stringify({ name, ...transfers, busy, irq, zero: Math.sign(blitter.signals & Signal.ZERO), crc: crc32(bytes) }));
}
