//! graphics.library and intuition.library, as far as taking the display and giving it back go.

use crate::Result;
use crate::call::{Answer, Call};
use crate::heap::CHIP;
use crate::layout::{SYSTEM_VIEW, gfx_base};
use crate::libraries::Library;
use crate::rom::Routine;

fn row_bytes(width: u32) -> u32 {
    2 * (width & 0xFFFF).div_ceil(16)
}

impl Call<'_> {
    pub(crate) fn graphics(&mut self, name: &str) -> Result<Answer> {
        let (d0, d1, a0, a1) = (self.d(0), self.d(1), self.a(0), self.a(1));
        let raster = row_bytes(d0) * (d1 & 0xFFFF);
        Ok(match name {
            "LoadView" => {
                self.memory.set_pointer(Library::GRAPHICS.base() + gfx_base::ACTIVE_VIEW, a1).into()
            }
            "WaitTOF" | "WaitBOVP" => self.go_to(Routine::WaitTof),
            "WaitBlit" => self.go_to(Routine::WaitBlit),
            "OwnBlitter" | "DisownBlitter" => Answer::Done,
            "VBeamPos" => Answer::Value(self.memory.chips.position().line.into()),
            "AllocRaster" => self.allocate(raster, CHIP).into(),
            "FreeRaster" => self.free(a0, raster).into(),
            "InitBitMap" => {
                let fields = [row_bytes(d1) as u16, self.d(2) as u16, d0 as u16 & 0xFF, 0];
                self.store(a0, fields.map(u16::to_be_bytes).as_flattened())?.into()
            }
            "BltClear" => {
                let in_rows = d1 & 2 != 0;
                self.clear(a1, if in_rows { (d0 >> 16) * (d0 & 0xFFFF) } else { d0 })?.into()
            }
            "VideoControl" => Answer::Value(0),
            _ => Answer::Lacking,
        })
    }

    /// There is no screen to close, lock or remake.
    pub(crate) fn intuition(name: &str) -> Answer {
        match name {
            "RethinkDisplay" | "RemakeDisplay" | "MakeScreen" | "LockPubScreen"
            | "UnlockPubScreen" => Answer::Value(0),
            "CloseWorkBench" | "OpenWorkBench" | "WBenchToBack" | "WBenchToFront" => {
                Answer::Value(1)
            }
            "ViewAddress" => SYSTEM_VIEW.into(),
            _ => Answer::Lacking,
        }
    }
}
