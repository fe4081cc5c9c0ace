//! Chip RAM and the custom chips.

use crate::stored;

stored!(enum blitbob_blitter::Agnus as Agnus { A1000, Ocs, Ecs, Aga });
stored!(enum blitbob_blitter::Engine as Engine { Stepped, Batched, Instant });

choices! {
    enum Agnus { A1000, Ocs, Ecs, Aga }
    enum Video { Pal, Ntsc }
    enum RamSize { Kib512, Mib1, Mib2 }
    enum Engine { Stepped, Batched, Instant }
    enum CopperStep {
        Restart, FirstWord, SecondWord, Pause, Test, Asleep, AskBlitter, AskBlitterAndTest, Jump,
        AfterJump, Halted, AfterStrobe
    }
    enum VoiceStage { Idle, Starting, Loading, HighByte, LowByte }
}

/// A write on its way to the bitplanes' [`Controls`].
#[derive(serde::Serialize, serde::Deserialize)]
pub enum Change {
    Mode(u8),
    Start(u8),
    Stop(u8),
    Dma(bool),
    Window(bool),
}

forms! {
    struct Chips {
        config: Config,
        #[serde(with = "serde_bytes")]
        ram: Vec<u8>,
        beam: Beam,
        dmacon: u16,
        adkcon: u16,
        interrupts: Interrupts,
        /// The blitter's own snapshot.
        #[serde(with = "serde_bytes")]
        blitter: Vec<u8>,
        copper: Copper,
        planes: Planes,
        sprites: Sprites,
        audio: Audio,
        disk: Disk,
        denise: Denise,
        ports: Ports,
        cpu_ready: u64,
        last_bus_word: u16,
    }

    struct Config {
        agnus: Agnus,
        video: Video,
        ram: RamSize,
        engine: Engine,
    }

    struct Beam {
        now: u64,
        frame: u64,
        frame_start: u64,
        line: u16,
        line_start: u64,
        line_len: u16,
        lines_passed: u64,
        video: Video,
        short_frame: bool,
        interlaced: bool,
    }

    struct Interrupts {
        enabled: u16,
        requested: u16,
        levels: [(u64, u8); 4],
        pulls: [u64; 2],
        held: u16,
    }

    struct Copper {
        lists: [u32; 2],
        danger: bool,
        due: u64,
        step: CopperStep,
        next: u32,
        words: [u16; 2],
        after_skip: bool,
        skipping: bool,
    }

    struct Planes {
        window_start: u16,
        window_stop: u16,
        pointers: [u32; 6],
        modulos: [i16; 2],
        controls: Controls,
        latches: Latches,
        changes: Vec<(u16, Change)>,
        /// How many of the line's fetches have been made.
        fetched: usize,
        /// All those before this slot have been made too.
        fetched_before: u16,
    }

    struct Controls {
        mode: u8,
        start: u8,
        stop: u8,
        dma_on: bool,
        in_window: bool,
    }

    struct Latches {
        started: bool,
        spent: bool,
        in_window: bool,
    }

    struct Sprites {
        #[serde(alias = "sprites")]
        channels: [Sprite; 8],
        due: u64,
        /// From when it counts, the register and the value.
        pointer_write: Option<(u64, u16, u16)>,
    }

    struct Sprite {
        pointer: u32,
        start: u16,
        stop: u16,
        active: bool,
    }

    struct Audio {
        voices: [Voice; 4],
        due: u64,
        requesting: bool,
    }

    struct Voice {
        length: u16,
        period: u16,
        count: u16,
        stage: VoiceStage,
        dma_on: bool,
        dma_wanted: bool,
        requesting: bool,
        reloaded: bool,
        switch: u64,
        fetch: u64,
        byte_end: u64,
        interrupt: u64,
    }

    struct Disk {
        pointer: u32,
        sync: u16,
        real_time: bool,
        track: Vec<u16>,
        length: u16,
        left: Option<u16>,
        seeking_sync: bool,
        place: u64,
        due: u64,
        sync_due: u64,
        byte_taken: u64,
    }

    struct Denise {
        registers: DeniseRegisters,
        writes: Vec<DeniseWrite>,
        data: [u16; 6],
        collisions: u16,
    }

    struct DeniseRegisters {
        palette: [u16; 32],
        mode: u16,
        scroll: u16,
        priority: u16,
        left: u16,
        right: u16,
        window_open: bool,
        sprites: [SpriteRegisters; 8],
        clxcon: u16,
    }

    struct DeniseWrite {
        x: u16,
        reg: u16,
        value: u16,
    }

    struct SpriteRegisters {
        position: u16,
        control: u16,
        data: [u16; 2],
        armed: bool,
    }

    struct Ports {
        counters: [u16; 2],
        pressed: u16,
        potgo: u16,
    }
}
