//! What the picture targets do with whatever loads.

use blitbob::Picture;
use blitbob::art::Format;

pub fn exercise(bytes: &[u8]) {
    let Ok(picture) = Picture::from_bytes(bytes, "input") else { return };
    let _ = picture.to_string();
    if picture.width() * picture.height() > 1 << 14 {
        return;
    }
    let _ = (picture.to_rgb(), picture.cut_out().mask_plane(), picture.to_bytes(Format::Vga));
    for format in [Format::Ilbm, Format::Png] {
        if let Ok(written) = picture.to_bytes(format) {
            let again = Picture::from_bytes(&written, "output").expect("we read what we write");
            assert!(picture.indices().is_none() || again.indices() == picture.indices());
        }
    }
}
