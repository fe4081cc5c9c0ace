//! The 68000, and what is on its bus beside the chips.

use crate::chips::Chips;

forms! {
    struct Amiga {
        chips: Chips,
        cpu: Option<Cpu>,
        memory: Memory,
        devices: Devices,
        is_quick: bool,
    }

    /// Version 1 has these fields, in this order.
    struct Cpu {
        registers: [u32; 16],
        other_stack: u32,
        pc: u32,
        sr: u16,
        prefetch: [u16; 2],
        prefetched: u8,
        stopped: bool,
        level: u8,
    }

    struct Memory {
        #[serde(with = "serde_bytes")]
        fast: Vec<u8>,
        #[serde(with = "serde_bytes")]
        slow: Vec<u8>,
        #[serde(with = "serde_bytes")]
        system: Vec<u8>,
        #[serde(with = "serde_bytes")]
        rom: Vec<u8>,
    }

    struct Devices {
        cias: [Cia; 2],
        promised: [Option<u64>; 2],
        keyboard: Keyboard,
        fire: [bool; 2],
        drive: Drive,
    }

    struct Cia {
        ports: [u8; 2],
        directions: [u8; 2],
        timers: [Timer; 2],
        tick: u64,
        time_of_day: u32,
        alarm: u32,
        tod_running: bool,
        tod_frozen: Option<u32>,
        pulses: u64,
        serial: u8,
        flags: u8,
        mask: u8,
        pulling: Option<u64>,
    }

    struct Timer {
        counter: u16,
        latch: u16,
        control: u8,
        counts: u8,
        loads: u8,
    }

    struct Keyboard {
        held: Vec<u8>,
        waiting: Vec<u8>,
        ready: u64,
        is_locked: bool,
    }

    struct Drive {
        #[serde(with = "serde_bytes")]
        sectors: Vec<u8>,
        real_time: bool,
        cylinder: u8,
        low: u8,
        spinning: Option<u64>,
        reading: Option<u8>,
    }
}
