/** The bits that `slot`, `signals` and their kin give. */
export const Signal: Readonly<{
    BUSY: 1;
    ZERO: 2;
    INTERRUPT: 4;
    COPPER_BUSY: 8;
    WORKING: 16;
    IDLE: 32;
    STUCK: 64;
    TOOK_BUS: 128;
}>;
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
    /**
     * @param {WebAssembly.Module} module `blitbob.wasm`, compiled.
     * @param {Options} options
     */
    static create(module: WebAssembly.Module, options: Options): Promise<Blitter>;
    /**
     * @param {WebAssembly.Instance} instance One that no other blitter has.
     * @param {Options} options
     */
    constructor({ exports }: WebAssembly.Instance, { agnus, ramBytes, layout, period }: Options);
    /** Chip RAM. Use this view or the next, as the layout is. */
    bytes: Uint8Array<ArrayBuffer>;
    words: Uint16Array<ArrayBuffer>;
    /**
     * Writes a register in the latest slot.
     * @param {number} register Its offset from $DFF000.
     * @param {number} value
     * @param {"cpu" | "copper"} writer
     */
    write(register: number, value: number, writer?: "cpu" | "copper"): void;
    /**
     * Runs one slot, and gives the signals, with `TOOK_BUS`.
     * @param {boolean} free No other DMA has the slot, and the blitter need not yield it.
     */
    slot(free: boolean): number;
    /** What the latest `slot` did. */
    get activity(): Activity;
    /** What the coming slot would do if it were free. */
    get request(): Activity;
    get signals(): number;
    /**
     * Runs slots up to `end`, or to one in which a signal changes, and gives how many it ran.
     * @param {Uint8Array} free Slot n is free if bit `n % 8` of byte `n >> 3` is set.
     * @param {number} start
     * @param {number} end
     */
    run(free: Uint8Array, start: number, end: number): number;
    /**
     * Goes on from the present state on the fast exact path. Until that is closed, use only the RAM of this.
     * @returns {Lookahead}
     */
    lookahead(): Lookahead;
    /** Runs the blit to its end with no time passing, and says whether one ended. */
    finish(): boolean;
    reset(): void;
    /** For each of A, B, C and D, bytes that hold all that it has yet to read or write. */
    get reach(): {
        start: number;
        length: number;
    }[];
    /** Loads an idle blitter, without starting a blit. */
    set registers({ pointers, modulos, data, con0, con1, firstMask, lastMask, width, height }: Registers);
    /** @returns {Registers} */
    get registers(): Registers;
    /** The whole state but RAM, in a form that every later release reads. */
    snapshot(): Uint8Array<ArrayBuffer>;
    /** @param {Uint8Array} snapshot */
    restore(snapshot: Uint8Array): void;
    #private;
}
export type Options = {
    agnus: "a1000" | "ocs" | "ecs" | "aga";
    ramBytes: number;
    /**
     * Big-endian bytes, unless it is native words.
     */
    layout?: "bytes" | "words";
    /**
     * After how many bytes addresses repeat. From the RAM's end to there, nothing is fitted.
     */
    period?: number;
};
/**
 * What the blitter does in one slot.
 */
export type Activity = {
    kind: "none" | "internal" | "held" | "A" | "B" | "C" | "D";
    address: number;
    word: number;
};
/**
 * Arrays are in the order A, B, C, D.
 */
export type Registers = {
    pointers: number[];
    modulos: number[];
    data: number[];
    con0: number;
    con1: number;
    firstMask: number;
    lastMask: number;
    width: number;
    height: number;
};
/**
 * The blitter with its timing ahead of its words. Signals leave out `ZERO`.
 */
export type Lookahead = {
    /**
     * Runs one slot, and gives the signals, with `TOOK_BUS`.
     */
    slot: (free: boolean) => number;
    /**
     * The free slots that can pass before a signal changes, or `Infinity`.
     */
    quietSlots: () => number;
    /**
     * As `Blitter.run`.
     */
    pass: (free: Uint8Array, start: number, end: number) => number;
    /**
     * Sets up the CPU for `share`. With BLTPRI, `patience` is `Infinity`.
     */
    contend: (pauses: number[], patience: number) => void;
    /**
     * `pass`, with that CPU contending.
     */
    share: (free: Uint8Array, start: number, end: number) => {
        ran: number;
        accesses: number;
        dueIn: number;
        waited: number;
    };
    /**
     * Gives the signals after the write.
     */
    write: (register: number, value: number, writer?: "cpu" | "copper") => number;
    /**
     * The signals. It moves no words.
     */
    outputs: () => number;
    /**
     * With `ZERO`, for a read of DMACONR.
     */
    signals: () => number;
    /**
     * Comes before anyone else reads chip RAM.
     */
    beforeRead: (address: number) => void;
    /**
     * Comes before anyone else writes it.
     */
    beforeWrite: (address: number) => void;
    /**
     * Moves the words that are owed, and hands the state back to the `Blitter`.
     */
    close: () => void;
};
