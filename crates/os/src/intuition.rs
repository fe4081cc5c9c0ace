//! intuition.library. There is no screen, but programs ask about the Workbench's.

use blitbob_system::Address;

use crate::call::{Answer, Call};
use crate::functions::Intuition;
use crate::layout::{SYSTEM_VIEW, gfx_base};
use crate::libraries::Library;
use crate::{Result, memory_calls};

const SCREEN_BYTES: u32 = 346;
const PREFERENCES_BYTES: u32 = 232;

pub(crate) fn intuition(call: &mut Call, function: Intuition) -> Result<Answer> {
    let (d0, a0, a1) = (call.d(0), call.a(0), call.a(1));
    Ok(match function {
        Intuition::OpenIntuition
        | Intuition::RethinkDisplay
        | Intuition::RemakeDisplay
        | Intuition::MakeScreen
        | Intuition::LockPubScreen
        | Intuition::UnlockPubScreen
        | Intuition::LockIBase
        | Intuition::UnlockIBase
        | Intuition::DisplayBeep => Answer::Value(0),
        Intuition::CloseWorkBench
        | Intuition::OpenWorkBench
        | Intuition::WBenchToBack
        | Intuition::WBenchToFront => Answer::Value(1),
        Intuition::ViewAddress => SYSTEM_VIEW.into(),
        Intuition::GetScreenData => {
            let screen = workbench(call);
            call.store(a0, &screen[..(d0 & 0xFFFF).min(SCREEN_BYTES) as usize])
                .map(|()| Answer::Value(1))?
        }
        Intuition::GetPrefs | Intuition::GetDefPrefs => {
            call.clear(a0, (d0 & 0xFFFF).min(PREFERENCES_BYTES))?;
            // The height of the font.
            call.memory.set_byte(a0, 8);
            a0.into()
        }
        Intuition::CurrentTime => {
            let [seconds, micros] = crate::devices::time(call);
            call.memory.set_long(a0, seconds);
            call.memory.set_long(a1, micros).into()
        }
        Intuition::AllocRemember => remember(call, a0, d0, call.d(1)).into(),
        Intuition::FreeRemember => forget(call, a0, d0 as u16 != 0).into(),
        _ => Answer::Lacking,
    })
}

/// A `Screen` of 640 pixels by a normal display's rows, in two planes.
fn workbench(call: &Call) -> [u8; SCREEN_BYTES as usize] {
    const HIRES: u16 = 0x8000;
    let rows = call.memory.word(Library::GRAPHICS.base() + gfx_base::DISPLAY_SIZES + 4);
    // Its size; its view port's, with its mode; and its bitmap's.
    let words = [
        (12, 640),
        (14, rows),
        (68, 640),
        (70, rows),
        (76, HIRES),
        (184, 80),
        (186, rows),
        (188, 2),
    ];
    let mut screen = [0; SCREEN_BYTES as usize];
    for (offset, word) in words {
        screen[offset..offset + 2].copy_from_slice(&word.to_be_bytes());
    }
    screen
}

/// A `Remember` has the next one, a size and a block.
const REMEMBER_BYTES: u32 = 12;

fn remember(call: &mut Call, key: Address, size: u32, flags: u32) -> Option<Address> {
    let block = memory_calls::allocate(call, size, flags)?;
    let node = memory_calls::allocate(call, REMEMBER_BYTES, 0)?;
    let fields = [call.memory.long(key), size, block.0].map(u32::to_be_bytes);
    call.memory.store(node, fields.as_flattened());
    call.memory.set_pointer(key, node);
    Some(block)
}

fn forget(call: &mut Call, key: Address, frees_blocks: bool) {
    /// A program's chain may be a circle.
    const MOST: usize = 1 << 12;
    for _ in 0..MOST {
        let node @ Address(1..) = call.memory.pointer(key) else { return };
        call.memory.set_long(key, call.memory.long(node));
        if frees_blocks {
            memory_calls::free(call, call.memory.pointer(node + 8), call.memory.long(node + 4));
        }
        memory_calls::free(call, node, REMEMBER_BYTES);
    }
}
