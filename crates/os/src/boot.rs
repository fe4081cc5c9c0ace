//! The machine as a program finds it: libraries, the process, the CIAs and a Copper list.

use crate::Holder;
use crate::font;
use crate::layout::{INPUT_HANDLERS, TIMER_REQUESTS};
use crate::versions::VERSION;
use crate::{dos, exec, interrupts, lists, memory_calls};
use blitbob_blitter::{Agnus, Reg};
use blitbob_chipset::Video;
use blitbob_system::Address;
use blitbob_system::Bank;

use crate::Result;
use crate::call::Call;
use crate::dos::Kind;
use crate::heap::{self, CHIP, CLEAR, REVERSE};
use crate::layout::{
    ARGUMENTS, CLI, COMMAND_NAME, DEBUGGER, DOS_RESIDENT, FILE_SYSTEM_PORT, MEMORY_HEADERS,
    PROCESS, STACK_BOTTOM, SYSTEM_VIEW, cli, exec_base, gfx_base, library, memory_header, node,
    process,
};
use crate::libraries::{Library, TABLE_BYTES};
use crate::rom::{self, Routine};

pub(crate) const STACK_BYTES: u32 = 16 << 10;
/// A jump table's entry: a line-A instruction and RTS.
const ENTRY: [u8; 6] = [0xA0, 0, 0x4E, 0x75, 0, 0];
const JSR: u16 = 0x4EB9;
const RTS: u16 = 0x4E75;
const ADKCON: Reg = Reg(0x09E);
const TODLO: u8 = 8;

/// How far the system has started when the program gets the machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    BootBlock,
    /// The bitplanes' DMA is on, as a shell has opened.
    Shell,
}

pub(crate) fn set_up(call: &mut Call, reached: Reached) -> Result {
    call.memory.map.fit(Bank::System, vec![0; Bank::System.room() as usize]);
    call.memory.map.fit(Bank::Rom, rom::bytes());
    set_up_lists(call);
    set_up_additions(call);
    set_up_exec(call);
    interrupts::set_up_interrupts(call)?;
    set_up_display(call);
    set_up_process(call);
    if call.os.habits.is_stock && reached == Reached::Shell {
        keep_booted_memory(call);
    }

    call.memory.set_word(DEBUGGER, JSR);
    call.memory.set_pointer(DEBUGGER + 2, Routine::Debugger.address(&call.memory));
    call.memory.set_word(DEBUGGER + 6, RTS);
    call.memory.set_pointer(DOS_RESIDENT + 22, Routine::Exited.address(&call.memory));
    // Ports and then their directions, so that no line of the drive goes low.
    for (cia, registers) in [[0, 0, 0x03, 0xFF], [0xFF; 4]].into_iter().enumerate() {
        for (register, value) in (0..).zip(registers) {
            call.memory.write_cia(cia, register, value);
        }
    }
    // Writing its low byte starts a time of day.
    for cia in 0..2 {
        call.memory.write_cia(cia, TODLO, 0);
    }
    if reached == Reached::Shell {
        open_screen(call);
    }
    for (reg, value) in [(ADKCON, 0x9500), (Reg::DMACON, 0x82F0), (Reg::INTENA, 0xE02C)] {
        call.memory.chips.poke(reg, value);
    }
    Ok(())
}

/// Takes as much chip RAM as a real system has in use by the time that a shell runs.
pub(crate) fn keep_booted_memory(call: &mut Call) {
    let heap = heap::Heap::load(&call.memory);
    let in_use = heap::FIRST_CHIP + heap.available(CHIP | heap::TOTAL) - heap.available(CHIP);
    memory_calls::allocate_for(
        call,
        Holder::System,
        heap::BOOTED_CHIP.saturating_sub(in_use),
        CHIP,
    );
}

/// The shell's screen is never shown, but programs count on the bitplane DMA that it leaves on.
pub(crate) fn open_screen(call: &mut Call) {
    call.memory.chips.poke(Reg::DMACON, 0x8100);
}

fn set_up_lists(call: &mut Call) {
    let exec = Library::EXEC.base();
    let lists = [
        exec_base::MEMORY_LIST,
        exec_base::RESOURCE_LIST,
        exec_base::DEVICE_LIST,
        exec_base::LIBRARY_LIST,
        exec_base::PORT_LIST,
    ];
    for list in lists.into_iter().chain(exec_base::OTHER_LISTS) {
        lists::new_list(call, exec + list);
    }
}

fn add_library(call: &mut Call, library: Library) {
    let exec = Library::EXEC.base();
    let table = ENTRY.repeat(TABLE_BYTES as usize / ENTRY.len());
    let (base, name) = (library.base(), library.base() + (TABLE_BYTES - 32));
    call.memory.store(Address(base.0 - table.len() as u32), &table);
    call.memory.store(name, library.name().as_bytes());
    call.memory.set_pointer(base + node::NAME, name);
    for (field, value) in [
        (library::TABLE_SIZE, table.len() as u16),
        (library::VERSION, VERSION),
        (library::OPEN_COUNT, 1),
    ] {
        call.memory.set_word(base + field, value);
    }
    let list = match library.name().rsplit('.').next() {
        Some("resource") => exec_base::RESOURCE_LIST,
        Some("device") => exec_base::DEVICE_LIST,
        _ => exec_base::LIBRARY_LIST,
    };
    lists::add_tail(call, exec + list, base);
}

/// The parts that a snapshot of 0.2 does not have.
pub(crate) fn set_up_additions(call: &mut Call) {
    for library in Library::all()
        .filter(|it| call.memory.word(it.base() + library::VERSION) == 0)
        .collect::<Vec<_>>()
    {
        add_library(call, library);
    }
    for list in [INPUT_HANDLERS, TIMER_REQUESTS] {
        lists::new_list(call, list);
    }
    font::set_up_font(call);
}

fn set_up_exec(call: &mut Call) {
    let (exec, pal) = (Library::EXEC.base(), call.memory.chips.config().video == Video::Pal);
    let memory = &mut call.memory;
    memory.set_pointer(Address(4), exec);
    memory.set_long(exec + exec_base::CHIP_TOP, memory.chips.ram().len() as u32);
    let slow = memory.map.range(Bank::Slow);
    memory.set_long(exec + exec_base::SLOW_TOP, if slow.is_empty() { 0 } else { slow.end.0 });
    memory.set_pointer(exec + exec_base::THIS_TASK, PROCESS);
    memory.store(exec + exec_base::DISABLE_COUNT, &[0xFF; 2]);
    memory.store(exec + exec_base::VBLANK_FREQUENCY, &[if pal { 50 } else { 60 }; 2]);
    memory.set_long(exec + exec_base::E_CLOCK, if pal { 709_379 } else { 715_909 });
    for (n, (region, flags)) in (0..).zip(heap::regions(memory)).filter(|(_, it)| !it.0.is_empty())
    {
        let header = MEMORY_HEADERS + 32 * n;
        call.memory.set_word(header + memory_header::FLAGS, flags as u16);
        call.memory.set_long(header + memory_header::LOWER, region.start);
        call.memory.set_long(header + memory_header::UPPER, region.end);
        lists::add_tail(call, exec + exec_base::MEMORY_LIST, header);
    }
}

/// The list is at the top of chip RAM, since boot blocks take the bottom without asking.
fn set_up_display(call: &mut Call) {
    const LIST_BYTES: u32 = 128;
    let config = call.memory.chips.config();
    let list = memory_calls::allocate_for(call, Holder::System, LIST_BYTES, CHIP | CLEAR | REVERSE)
        .unwrap_or_default();
    let (end, no_sprite) = (list + (LIST_BYTES - 12), list + (LIST_BYTES - 8));
    let window_stop = if config.video == Video::Pal { 0x2CC1 } else { 0xF4C1 };
    let mut moves = vec![
        (Reg::DIWSTRT, 0x2C81),
        (Reg::DIWSTOP, window_stop),
        (Reg::DDFSTRT, 0x38),
        (Reg::DDFSTOP, 0xD0),
        (Reg::BPLCON0, 0x0200),
        (Reg::BPLCON2, 0x24),
    ];
    let halves = [(no_sprite.0 >> 16) as u16, no_sprite.0 as u16];
    moves.extend((0..16).map(|n| (Reg(Reg::SPR0PTH.0 + 2 * n), halves[usize::from(n % 2)])));
    for (n, &(reg, value)) in (0..).zip(&moves) {
        call.memory.set_long(list + 4 * n, u32::from(reg.0) << 16 | u32::from(value));
        call.memory.chips.poke(reg, value);
    }
    let after = list + 4 * moves.len() as u32;
    call.memory.set_long(after, u32::from(Reg::COPJMP2.0) << 16);
    for at in [after + 4, end] {
        call.memory.set_long(at, 0xFFFF_FFFE);
    }
    for (high, target) in [(Reg::COP1LCH, list), (Reg::COP2LCH, end)] {
        call.memory.chips.poke(high, (target.0 >> 16) as u16);
        call.memory.chips.poke(Reg(high.0 + 2), target.0 as u16);
    }

    let (memory, base) = (&mut call.memory, Library::GRAPHICS.base());
    let pointers = [
        (gfx_base::ACTIVE_VIEW, SYSTEM_VIEW),
        (gfx_base::COPINIT, list),
        (gfx_base::LONG_FRAME_LIST, end),
        (gfx_base::SHORT_FRAME_LIST, end),
    ];
    for (field, pointer) in pointers {
        memory.set_pointer(base + field, pointer);
    }
    memory.set_word(base + gfx_base::DISPLAY_FLAGS, if config.video == Video::Pal { 4 } else { 1 });
    let rows = if config.video == Video::Pal { 256 } else { 200 };
    let sizes = [config.video.lines() - 2, 455, rows, 640];
    memory.store(base + gfx_base::DISPLAY_SIZES, sizes.map(u16::to_be_bytes).as_flattened());
    memory.set_byte(base + gfx_base::CHIP_REVISION, if config.agnus == Agnus::Ecs { 3 } else { 0 });
}

fn set_up_process(call: &mut Call) {
    const A_PROCESS: u8 = 13;
    const DOS_SIGNAL: u8 = 8;
    let (stack, console) = (
        memory_calls::allocate_for(call, Holder::Stack, STACK_BYTES, REVERSE).unwrap_or_default(),
        dos::new_handle(call, Kind::Console, 0),
    );
    call.memory.set_pointer(STACK_BOTTOM, stack);
    call.memory.set_byte(PROCESS + node::TYPE, A_PROCESS);
    exec::new_port(call, PROCESS + process::PORT, DOS_SIGNAL);
    exec::new_port(call, FILE_SYSTEM_PORT, DOS_SIGNAL);
    let fields = [
        (PROCESS + node::NAME, COMMAND_NAME.0 + 1),
        (PROCESS + process::SIGNALS_ALLOCATED, 0xFFFF),
        (PROCESS + process::STACK_SIZE, STACK_BYTES),
        (PROCESS + process::CONSOLE_PORT, FILE_SYSTEM_PORT.0),
        (PROCESS + process::FILE_SYSTEM_PORT, FILE_SYSTEM_PORT.0),
        (PROCESS + process::CLI, CLI.0 >> 2),
        (PROCESS + process::ARGUMENTS, ARGUMENTS.0),
        (CLI + cli::COMMAND_NAME, COMMAND_NAME.0 >> 2),
        (CLI + cli::INTERACTIVE, u32::MAX),
        (CLI + cli::DEFAULT_STACK, STACK_BYTES / 4),
    ];
    let of_cli = cli::INPUTS.into_iter().chain(cli::OUTPUTS).map(|field| CLI + field);
    let consoles =
        of_cli.chain([PROCESS + process::INPUT, PROCESS + process::OUTPUT]).map(|at| (at, console));
    for (at, value) in fields.into_iter().chain(consoles) {
        call.memory.set_long(at, value);
    }
}
