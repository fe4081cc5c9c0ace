//! graphics.library and intuition.library, as far as taking the display and giving it back go.

use crate::Result;
use crate::call::{Answer, Call};
use crate::functions::Graphics;
use crate::functions::Intuition;
use crate::heap::CHIP;
use crate::layout::{SYSTEM_VIEW, gfx_base};
use crate::libraries::Library;
use crate::memory_calls;
use crate::rom::Routine;

fn row_bytes(width: u32) -> u32 {
    2 * (width & 0xFFFF).div_ceil(16)
}

pub(crate) fn graphics(call: &mut Call, function: Graphics) -> Result<Answer> {
    let (d0, d1, a0, a1) = (call.d(0), call.d(1), call.a(0), call.a(1));
    let raster = row_bytes(d0) * (d1 & 0xFFFF);
    Ok(match function {
        Graphics::LoadView => {
            call.memory.set_pointer(Library::GRAPHICS.base() + gfx_base::ACTIVE_VIEW, a1).into()
        }
        Graphics::WaitTOF | Graphics::WaitBOVP => call.go_to(Routine::WaitTof),
        Graphics::WaitBlit => call.go_to(Routine::WaitBlit),
        Graphics::OwnBlitter | Graphics::DisownBlitter => Answer::Done,
        Graphics::VBeamPos => Answer::Value(call.memory.chips.position().line.into()),
        Graphics::AllocRaster => memory_calls::allocate(call, raster, CHIP).into(),
        Graphics::FreeRaster => memory_calls::free(call, a0, raster).into(),
        Graphics::InitBitMap => {
            let fields = [row_bytes(d1) as u16, call.d(2) as u16, d0 as u16 & 0xFF, 0];
            call.store(a0, fields.map(u16::to_be_bytes).as_flattened())?.into()
        }
        Graphics::BltClear => {
            let in_rows = d1 & 2 != 0;
            call.clear(a1, if in_rows { (d0 >> 16) * (d0 & 0xFFFF) } else { d0 })?.into()
        }
        Graphics::VideoControl => Answer::Value(0),
        _ => Answer::Lacking,
    })
}

/// There is no screen to close, lock or remake.
pub(crate) fn intuition(function: Intuition) -> Answer {
    match function {
        Intuition::RethinkDisplay
        | Intuition::RemakeDisplay
        | Intuition::MakeScreen
        | Intuition::LockPubScreen
        | Intuition::UnlockPubScreen => Answer::Value(0),
        Intuition::CloseWorkBench
        | Intuition::OpenWorkBench
        | Intuition::WBenchToBack
        | Intuition::WBenchToFront => Answer::Value(1),
        Intuition::ViewAddress => SYSTEM_VIEW.into(),
        _ => Answer::Lacking,
    }
}
