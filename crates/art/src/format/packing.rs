//! `ByteRun1`, the run-length packing of IFF pictures.

/// The most bytes that one packed byte can stand for.
pub const BEST_RATIO: usize = 64;

/// Unpacks up to `size` bytes; fewer if the data ends first.
///
/// Runs may cross from one row into the next. The standard forbids it, but programs do it.
pub fn unpack(mut packed: &[u8], size: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(size + 128);
    while out.len() < size {
        packed = match packed {
            [128, rest @ ..] => rest,
            [code @ 0..128, rest @ ..] => {
                let (literal, rest) = rest.split_at(rest.len().min(usize::from(*code) + 1));
                out.extend_from_slice(literal);
                rest
            }
            [code, byte, rest @ ..] => {
                out.resize(out.len() + 257 - usize::from(*code), *byte);
                rest
            }
            _ => break,
        };
    }
    out.truncate(size);
    out
}

/// Packs one row onto the end of `out`.
pub fn pack(mut row: &[u8], out: &mut Vec<u8>) {
    while let Some(&first) = row.first() {
        let window = &row[..row.len().min(128)];
        let mut count = window.iter().take_while(|&&byte| byte == first).count();
        if count > 1 {
            out.extend([(257 - count) as u8, first]);
        } else {
            // Breaking a literal for a run of two would save nothing.
            let run = window.windows(3).position(|three| three == [three[0]; 3]);
            count = run.unwrap_or(window.len());
            out.push((count - 1) as u8);
            out.extend_from_slice(&window[..count]);
        }
        row = &row[count..];
    }
}
