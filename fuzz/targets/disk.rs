//! Any bytes as the root block of a disk and the blocks after it, with their checksums made right.
#![no_main]

use blitbob_program::{Disk, Entry};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut image = vec![0; Disk::BYTES];
    let kind = u32::from_be_bytes(*b"DOS\0") | bytes.len() as u32 & 1;
    image[..8].copy_from_slice([kind, !kind].map(u32::to_be_bytes).as_flattened());
    for (block, given) in image.chunks_mut(512).skip(880).zip(bytes.chunks_exact(512)) {
        block.copy_from_slice(given);
        block[20..24].fill(0);
        let longs = block.as_chunks().0.iter().map(|&long| u32::from_be_bytes(long));
        let checksum = longs.fold(0, u32::wrapping_sub);
        block[20..24].copy_from_slice(&checksum.to_be_bytes());
    }
    let disk = Disk::parse(image).unwrap();
    if let Ok(Some(Entry::Folder(names))) = disk.find(&[]) {
        names.into_iter().take(8).for_each(|name| drop(disk.find(&[name])));
    }
});
