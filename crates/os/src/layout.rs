//! Where the stand-in keeps its state, and the offsets of the system's structures.
//!
//! Snapshots hold this memory, so nothing here may move.

use blitbob_system::Address;

const fn system(offset: u32) -> Address {
    Address(0xF0_0000 + offset)
}

pub(crate) const PROCESS: Address = system(0x100);
pub(crate) const CLI: Address = system(0x200);
/// A BSTR.
pub(crate) const COMMAND_NAME: Address = system(0x300);
pub(crate) const FILE_SYSTEM_PORT: Address = system(0x400);
pub(crate) const DOS_RESIDENT: Address = system(0x440);
pub(crate) const BOOT_REQUEST: Address = system(0x480);
pub(crate) const SYSTEM_VIEW: Address = system(0x4C0);
/// A `MemHeader` for each kind of RAM, 32 bytes apart. They have no chunks: see `heap`.
pub(crate) const MEMORY_HEADERS: Address = system(0x500);
/// The next line of the startup-sequence, counted from 1; 0 without a disk.
pub(crate) const SCRIPT_LINE: Address = system(0x580);
/// How many of the script's `if`s are being passed over.
pub(crate) const SCRIPT_SKIPS: Address = system(0x584);
pub(crate) const STACK_BOTTOM: Address = system(0x588);
/// What the script's last program has given.
pub(crate) const LAST_RESULT: Address = system(0x58C);
/// The number of the video frame. `rom.s` has it too, and the next.
pub(crate) const FRAMES: Address = system(0x590);
/// The list of input.device's handlers.
pub(crate) const INPUT_HANDLERS: Address = system(0x5A0);
/// The `InputEvent` of the latest key.
pub(crate) const INPUT_EVENT: Address = system(0x5B0);
/// An `Interrupt`.
pub(crate) const BLANK_SERVER: Address = system(0x5D0);
/// The list of timer.device's requests that wait.
pub(crate) const TIMER_REQUESTS: Address = system(0x5F0);
/// A list and then its bit, for each of the sixteen interrupts.
pub(crate) const SERVER_CHAINS: Address = system(0x600);
pub(crate) const ARGUMENTS: Address = system(0x1000);
pub(crate) const MOST_ARGUMENT_BYTES: usize = 0xFFE;
/// File handles and locks.
pub(crate) const HANDLES: Address = system(0x2000);
pub(crate) const SUPERVISOR_STACK: Address = system(0xF000);
pub(crate) const DEBUGGER: Address = system(0xFF60);
/// Each has 4 KiB, with its base in the middle.
pub(crate) const LIBRARIES: Address = system(0x1_0000);
/// A `TextFont`, with its name and its tables.
pub(crate) const FONT: Address = system(0x3_E000);
pub(crate) const HEAP_TABLE: Address = system(0x4_0000);

pub(crate) mod node {
    pub const NEXT: u32 = 0;
    pub const PREVIOUS: u32 = 4;
    pub const TYPE: u32 = 8;
    pub const PRIORITY: u32 = 9;
    pub const NAME: u32 = 10;
    // Some types.
    pub const PORT: u8 = 4;
    pub const MESSAGE: u8 = 5;
    pub const REPLY: u8 = 7;
}

pub(crate) mod library {
    pub const TABLE_SIZE: u32 = 16;
    pub const VERSION: u32 = 20;
    pub const OPEN_COUNT: u32 = 32;
}

pub(crate) mod exec_base {
    pub const CHIP_TOP: u32 = 62;
    pub const SLOW_TOP: u32 = 78;
    /// Sixteen of data, code and node.
    pub const INT_VECTORS: u32 = 84;
    pub const THIS_TASK: u32 = 276;
    pub const DISABLE_COUNT: u32 = 294;
    pub const FORBID_COUNT: u32 = 295;
    pub const MEMORY_LIST: u32 = 322;
    pub const RESOURCE_LIST: u32 = 336;
    pub const DEVICE_LIST: u32 = 350;
    pub const LIBRARY_LIST: u32 = 378;
    pub const PORT_LIST: u32 = 392;
    /// Those of interrupts, ready tasks, waiting tasks and semaphores.
    pub const OTHER_LISTS: [u32; 4] = [364, 406, 420, 532];
    pub const VBLANK_FREQUENCY: u32 = 530;
    pub const E_CLOCK: u32 = 568;
}

pub(crate) mod gfx_base {
    pub const ACTIVE_VIEW: u32 = 34;
    pub const COPINIT: u32 = 38;
    pub const LONG_FRAME_LIST: u32 = 50;
    pub const SHORT_FRAME_LIST: u32 = 54;
    pub const FONT_LIST: u32 = 140;
    pub const DEFAULT_FONT: u32 = 154;
    pub const DISPLAY_FLAGS: u32 = 206;
    /// The last row and column, and then those of a normal display.
    pub const DISPLAY_SIZES: u32 = 212;
    pub const CHIP_REVISION: u32 = 236;
}

/// Our own fields in a CIA resource's base.
pub(crate) mod cia_base {
    /// An `Interrupt`.
    pub const SERVER: u32 = 40;
    pub const ICR: u32 = 64;
    pub const MASK: u32 = 68;
    pub const PENDING: u32 = 69;
    pub const OWNERS: u32 = 72;
}

/// Our own fields in a device's base.
pub(crate) mod device_base {
    /// trackdisk's: its motor is on.
    pub const MOTOR: u32 = 40;
    /// audio's: the request that locks its channels.
    pub const LOCK: u32 = 40;
    /// keyboard's: a bit for each key that is down, where the ROM's has it too.
    pub const KEY_MATRIX: u32 = 0x136;
}

pub(crate) mod process {
    pub const TRAP_CODE: u32 = 50;
    pub const SIGNALS_ALLOCATED: u32 = 18;
    pub const SIGNALS_RECEIVED: u32 = 26;
    pub const STACK_LOWER: u32 = 58;
    pub const STACK_UPPER: u32 = 62;
    pub const PORT: u32 = 92;
    pub const STACK_SIZE: u32 = 132;
    pub const IO_ERROR: u32 = 148;
    pub const CURRENT_DIR: u32 = 152;
    pub const INPUT: u32 = 156;
    pub const OUTPUT: u32 = 160;
    pub const CONSOLE_PORT: u32 = 164;
    pub const FILE_SYSTEM_PORT: u32 = 168;
    pub const CLI: u32 = 172;
    pub const RETURN_ADDRESS: u32 = 176;
    pub const HOME_DIR: u32 = 188;
    pub const ARGUMENTS: u32 = 204;
}

pub(crate) mod cli {
    pub const RETURN_CODE: u32 = 12;
    pub const COMMAND_NAME: u32 = 16;
    pub const FAIL_LEVEL: u32 = 20;
    /// The standard and the current one of each.
    pub const INPUTS: [u32; 2] = [28, 32];
    pub const OUTPUTS: [u32; 2] = [56, 48];
    pub const INTERACTIVE: u32 = 40;
    pub const BACKGROUND: u32 = 44;
    pub const DEFAULT_STACK: u32 = 52;
    pub const SEGLIST: u32 = 60;
}

pub(crate) mod interrupt {
    pub const DATA: u32 = 14;
    pub const CODE: u32 = 18;
}

pub(crate) mod port {
    pub const FLAGS: u32 = 14;
    pub const SIGNAL_BIT: u32 = 15;
    pub const TASK: u32 = 16;
    pub const LIST: u32 = 20;
    pub const SIZE: u32 = 34;
}

pub(crate) mod request {
    pub const REPLY_PORT: u32 = 14;
    pub const DEVICE: u32 = 20;
    pub const UNIT: u32 = 24;
    pub const COMMAND: u32 = 28;
    pub const FLAGS: u32 = 30;
    pub const ERROR: u32 = 31;
    pub const ACTUAL: u32 = 32;
    pub const LENGTH: u32 = 36;
    pub const DATA: u32 = 40;
    pub const OFFSET: u32 = 44;
}

pub(crate) mod memory_header {
    pub const FLAGS: u32 = 14;
    pub const FIRST: u32 = 16;
    pub const LOWER: u32 = 20;
    pub const UPPER: u32 = 24;
    pub const FREE: u32 = 28;
}
