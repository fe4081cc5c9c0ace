// blitbob's blitter for JavaScript. docs/embedding.md says how to drive it.
// SPDX-License-Identifier: MIT OR Apache-2.0

/** The bits that `slot`, `signals` and their kin give. */
export const Signal = Object.freeze({
  BUSY: 1,
  ZERO: 2,
  INTERRUPT: 4,
  COPPER_BUSY: 8,
  WORKING: 16,
  IDLE: 32,
  STUCK: 64,
  TOOK_BUS: 128,
});

/**
 * @typedef {object} Options
 * @property {"a1000" | "ocs" | "ecs" | "aga"} agnus
 * @property {number} ramBytes
 * @property {"bytes" | "words"} [layout] Big-endian bytes, unless it is native words.
 * @property {number} [period] After how many bytes addresses repeat. From the RAM's end to there, nothing is fitted.
 *
 * @typedef {object} Activity What the blitter does in one slot.
 * @property {"none" | "internal" | "held" | "A" | "B" | "C" | "D"} kind
 * @property {number} address
 * @property {number} word
 *
 * @typedef {object} Registers Arrays are in the order A, B, C, D.
 * @property {number[]} pointers
 * @property {number[]} modulos
 * @property {number[]} data
 * @property {number} con0
 * @property {number} con1
 * @property {number} firstMask
 * @property {number} lastMask
 * @property {number} width
 * @property {number} height
 */

const AGNUSES = ["a1000", "ocs", "ecs", "aga"];
const KINDS = /** @type {const} */ (["none", "internal", "held", "A", "B", "C", "D"]);
const PAGE = 1 << 16;
const SNAPSHOT_LEN = 256;
const MOST_RAM = 2 << 20;
// Where each thing is, in the page that comes before chip RAM.
const [STORAGE, RAM, ACTIVITY, NUMBER, SCRATCH] = [0, 512, 528, 536, 1024];
const MOST_SLOTS = 8 * (PAGE - SCRATCH);
// A lookahead has the page before that.
const [AHEAD, CONTENDER] = [-PAGE, 1024 - PAGE];
const NEVER = -1;

/**
 * @typedef {object} Lookahead The blitter with its timing ahead of its words. Signals leave out `ZERO`.
 * @property {(free: boolean) => number} slot Runs one slot, and gives the signals, with `TOOK_BUS`.
 * @property {() => number} quietSlots The free slots that can pass before a signal changes, or `Infinity`.
 * @property {(free: Uint8Array, start: number, end: number) => number} pass As `Blitter.run`.
 * @property {(pauses: number[], patience: number) => void} contend Sets up the CPU for `share`. With BLTPRI, `patience` is `Infinity`.
 * @property {(free: Uint8Array, start: number, end: number) => {ran: number, accesses: number, dueIn: number, waited: number}} share `pass`, with that CPU contending.
 * @property {(register: number, value: number, writer?: "cpu" | "copper") => number} write Gives the signals after the write.
 * @property {() => number} outputs The signals. It moves no words.
 * @property {() => number} signals With `ZERO`, for a read of DMACONR.
 * @property {(address: number) => void} beforeRead Comes before anyone else reads chip RAM.
 * @property {(address: number) => void} beforeWrite Comes before anyone else writes it.
 * @property {() => void} close Moves the words that are owed, and hands the state back to the `Blitter`.
 */

/** One blitter, with its chip RAM. It owns no clock. */
export class Blitter {
  #functions;
  #base;
  #page;

  /**
   * @param {WebAssembly.Module} module `blitbob.wasm`, compiled.
   * @param {Options} options
   */
  static async create(module, options) {
    return new Blitter(await WebAssembly.instantiate(module), options);
  }

  /**
   * @param {WebAssembly.Instance} instance One that no other blitter has.
   * @param {Options} options
   */
  constructor({ exports }, { agnus, ramBytes, layout = "bytes", period = 0 }) {
    if (!(ramBytes >= 0 && ramBytes <= MOST_RAM && ramBytes % 2 === 0)) {
      throw new RangeError(`ramBytes is ${ramBytes}; it must be even, and at most ${MOST_RAM}`);
    }
    const memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    const base = PAGE * (1 + memory.grow(2 + Math.ceil(ramBytes / PAGE)));
    this.#functions = /** @type {Record<string, (...values: number[]) => number>} */ (exports);
    this.#base = base;
    this.#page = new DataView(memory.buffer, base, PAGE);
    /** Chip RAM. Use this view or the next, as the layout is. */
    this.bytes = new Uint8Array(memory.buffer, base + PAGE, ramBytes);
    this.words = new Uint16Array(memory.buffer, base + PAGE, ramBytes / 2);
    new Uint32Array(memory.buffer, base + RAM, 4).set([base + PAGE, ramBytes, Number(layout === "words"), period]);
    this.#check(this.#functions.blitbob_init(base + STORAGE, RAM, AGNUSES.indexOf(agnus), base + NUMBER));
  }

  /** @param {number} status */
  #check(status) {
    if (status === 0) return;
    const text = new Uint8Array(this.#page.buffer, this.#functions.blitbob_status_message(status));
    throw new Error(new TextDecoder().decode(text.subarray(0, text.indexOf(0))));
  }

  /** @param {number} length */
  #scratch(length) {
    return new Uint8Array(this.#page.buffer, this.#base + SCRATCH, length);
  }

  /**
   * Writes a register in the latest slot.
   * @param {number} register Its offset from $DFF000.
   * @param {number} value
   * @param {"cpu" | "copper"} writer
   */
  write(register, value, writer = "cpu") {
    this.#check(this.#functions.blitbob_write(this.#base, register & 0xffff, value & 0xffff, Number(writer === "copper")));
  }

  /**
   * Runs one slot, and gives the signals, with `TOOK_BUS`.
   * @param {boolean} free No other DMA has the slot, and the blitter need not yield it.
   */
  slot(free) {
    const base = this.#base;
    this.#check(this.#functions.blitbob_slot(base, base + RAM, Number(free), base + ACTIVITY, base + NUMBER));
    return this.#page.getUint32(NUMBER, true);
  }

  /** What the latest `slot` did. */
  get activity() {
    return this.#activityAt(ACTIVITY);
  }

  /** What the coming slot would do if it were free. */
  get request() {
    this.#check(this.#functions.blitbob_request(this.#base, this.#base + SCRATCH));
    return this.#activityAt(SCRATCH);
  }

  /**
   * @param {number} at
   * @returns {Activity}
   */
  #activityAt(at) {
    const page = this.#page;
    return { kind: KINDS[page.getUint8(at + 6)], address: page.getUint32(at, true), word: page.getUint16(at + 4, true) };
  }

  get signals() {
    return this.#functions.blitbob_signals(this.#base);
  }

  /**
   * Runs slots up to `end`, or to one in which a signal changes, and gives how many it ran.
   * @param {Uint8Array} free Slot n is free if bit `n % 8` of byte `n >> 3` is set.
   * @param {number} start
   * @param {number} end
   */
  run(free, start, end) {
    const base = this.#base;
    this.#check(this.#functions.blitbob_run_in(base, base + RAM, this.#put(free, end), start, end, base + NUMBER));
    return this.#page.getUint32(NUMBER, true);
  }

  /**
   * Copies the bits of the slots before `end` to where the module can see them.
   * @param {Uint8Array} free
   * @param {number} end
   */
  #put(free, end) {
    if (!(end >= 0 && end <= Math.min(8 * free.length, MOST_SLOTS))) {
      throw new RangeError(`end is ${end}, past the bits that are given or the limit of ${MOST_SLOTS}`);
    }
    const length = Math.ceil(end / 8);
    this.#scratch(length).set(free.subarray(0, length));
    return this.#base + SCRATCH;
  }

  /**
   * Goes on from the present state on the fast exact path. Until that is closed, use only the RAM of this.
   * @returns {Lookahead}
   */
  lookahead() {
    const [functions, base] = [this.#functions, this.#base];
    const [ahead, cpu] = [base + AHEAD, base + CONTENDER];
    /** @type {(cpu: number, free: Uint8Array, start: number, end: number) => number} */
    const pass = (cpu, free, start, end) => {
      this.#check(functions.blitbob_lookahead_pass(ahead, cpu, this.#put(free, end), start, end, base + NUMBER));
      return this.#page.getUint32(NUMBER, true);
    };
    this.#check(functions.blitbob_lookahead_init(ahead, base, base + RAM));
    return {
      slot: (free) => functions.blitbob_lookahead_tick(ahead, Number(free)),
      quietSlots: () => {
        const slots = functions.blitbob_lookahead_quiet_slots(ahead);
        return slots === NEVER ? Infinity : slots;
      },
      pass: (free, start, end) => pass(0, free, start, end),
      contend: (pauses, patience) => {
        this.#scratch(pauses.length).set(pauses);
        this.#check(functions.blitbob_contender_init(cpu, base + SCRATCH, pauses.length, patience === Infinity ? NEVER : patience));
      },
      share: (free, start, end) => {
        const ran = pass(cpu, free, start, end);
        const [low, high, dueIn, waited] = new Uint32Array(this.#page.buffer, cpu, 4);
        return { ran, accesses: high * 2 ** 32 + low, dueIn, waited };
      },
      write: (register, value, writer = "cpu") => {
        this.#check(functions.blitbob_lookahead_write(ahead, register & 0xffff, value & 0xffff, Number(writer === "copper")));
        return functions.blitbob_lookahead_outputs(ahead);
      },
      outputs: () => functions.blitbob_lookahead_outputs(ahead),
      signals: () => functions.blitbob_lookahead_signals(ahead),
      beforeRead: (address) => this.#check(functions.blitbob_lookahead_announce(ahead, address, 0)),
      beforeWrite: (address) => this.#check(functions.blitbob_lookahead_announce(ahead, address, 1)),
      close: () => {
        this.#check(functions.blitbob_lookahead_blitter(ahead, base + NUMBER));
        this.#check(functions.blitbob_snapshot(this.#page.getUint32(NUMBER, true), base + SCRATCH, SNAPSHOT_LEN));
        this.#check(functions.blitbob_restore(base, base + SCRATCH, SNAPSHOT_LEN));
      },
    };
  }

  /** Runs the blit to its end with no time passing, and says whether one ended. */
  finish() {
    this.#check(this.#functions.blitbob_finish_in(this.#base, this.#base + RAM, this.#base + NUMBER));
    return this.#page.getUint8(NUMBER) !== 0;
  }

  reset() {
    this.#check(this.#functions.blitbob_reset(this.#base));
  }

  /** For each of A, B, C and D, bytes that hold all that it has yet to read or write. */
  get reach() {
    this.#check(this.#functions.blitbob_reach(this.#base, this.#base + SCRATCH));
    const numbers = new Uint32Array(this.#page.buffer, this.#base + SCRATCH, 8);
    return [0, 1, 2, 3].map((channel) => ({ start: numbers[channel], length: numbers[4 + channel] }));
  }

  #registerViews() {
    const [buffer, at] = [this.#page.buffer, this.#base + SCRATCH];
    return [new Uint32Array(buffer, at, 4), new Int16Array(buffer, at + 16, 4), new Uint16Array(buffer, at + 24, 9)];
  }

  /** @returns {Registers} */
  get registers() {
    this.#check(this.#functions.blitbob_registers(this.#base, this.#base + SCRATCH));
    const [pointers, modulos, words] = this.#registerViews().map((view) => [...view]);
    const [con0, con1, firstMask, lastMask, width, height] = words.splice(3);
    return { pointers, modulos, data: words, con0, con1, firstMask, lastMask, width, height };
  }

  /** Loads an idle blitter, without starting a blit. */
  set registers({ pointers, modulos, data, con0, con1, firstMask, lastMask, width, height }) {
    const values = [pointers, modulos, [...data, con0, con1, firstMask, lastMask, width, height]];
    this.#registerViews().forEach((view, at) => view.set(values[at]));
    this.#check(this.#functions.blitbob_set_registers(this.#base, this.#base + SCRATCH));
  }

  /** The whole state but RAM, in a form that every later release reads. */
  snapshot() {
    this.#check(this.#functions.blitbob_snapshot(this.#base, this.#base + SCRATCH, SNAPSHOT_LEN));
    return this.#scratch(SNAPSHOT_LEN).slice();
  }

  /** @param {Uint8Array} snapshot */
  restore(snapshot) {
    const length = Math.min(snapshot.length, SNAPSHOT_LEN + 1);
    this.#scratch(length).set(snapshot.subarray(0, length));
    this.#check(this.#functions.blitbob_restore(this.#base, this.#base + SCRATCH, length));
  }
}
