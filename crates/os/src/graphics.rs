//! graphics.library, as far as taking the display and giving it back go.

use crate::Result;
use crate::call::{Answer, Call};
use crate::font;
use crate::functions::Graphics;
use crate::heap::CHIP;
use crate::layout::gfx_base;
use crate::libraries::Library;
use crate::memory_calls;
use crate::rom::Routine;

/// The signal with which the system wakes a task that waits in a call.
const SIGF_SINGLE: u32 = 1 << 4;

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
        Graphics::WaitTOF | Graphics::WaitBOVP => {
            call.cpu.registers[0] = SIGF_SINGLE;
            call.wait_frames(1)
        }
        Graphics::WaitBlit => call.go_to(Routine::WaitBlit),
        Graphics::OwnBlitter | Graphics::DisownBlitter | Graphics::CloseFont => Answer::Done,
        Graphics::VBeamPos => Answer::Value(call.memory.chips.position().line.into()),
        Graphics::AllocRaster => memory_calls::allocate(call, raster, CHIP).into(),
        Graphics::FreeRaster => memory_calls::free(call, a0, raster).into(),
        Graphics::InitBitMap => {
            let fields = [row_bytes(d1) as u16, call.d(2) as u16, d0 as u16 & 0xFF, 0];
            call.store(a0, fields.map(u16::to_be_bytes).as_flattened())?.into()
        }
        // It is a blit, so it follows one that is running.
        Graphics::BltClear if call.memory.chips.blitter().signals().working => Answer::Wait,
        Graphics::BltClear => {
            let (in_rows, fills) = (d1 & 2 != 0, d1 & 4 != 0);
            let len = if in_rows { (d0 >> 16) * (d0 & 0xFFFF) } else { d0 };
            call.clear(a1, len)?;
            if fills {
                call.store(a1, &((d1 >> 16) as u16).to_be_bytes().repeat(len as usize / 2))?;
            }
            Answer::Done
        }
        Graphics::OpenFont => font::open(call).into(),
        Graphics::VideoControl => Answer::Value(0),
        _ => Answer::Lacking,
    })
}
