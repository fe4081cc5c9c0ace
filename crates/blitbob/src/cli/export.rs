//! `export`: a scene as an Amiga executable or disk.

use std::path::Path;

use blitbob::Scene;
use blitbob::art::write_file;

use crate::{Result, Status, complain, say, with_folder};

/// About what Kickstart 1.3 and a shell leave.
const FREE_ON_AN_A500: usize = 400 << 10;

pub fn run(path: &Path, out: &Path) -> Result {
    let scene = Scene::load(path)?;
    let export = scene.export()?;
    let is_disk = out.extension().is_some_and(|it| it.eq_ignore_ascii_case("adf"));
    let name = out.file_stem().unwrap_or_default().to_string_lossy();
    let bytes = if is_disk { export.to_disk(&name)? } else { export.executable };
    scene.inputs().spare([out])?;
    write_file(with_folder(out)?, bytes)?;
    export.warnings.iter().for_each(|warning| complain!("warning: {warning}"));
    say!(
        "wrote {}, which needs {} KiB of chip RAM{}",
        out.display(),
        export.chip_bytes.div_ceil(1024),
        if export.chip_bytes > FREE_ON_AN_A500 {
            ", more than an Amiga with 512 KiB has free"
        } else {
            ""
        }
    );
    Ok(Status::Good)
}
