//! Files that other programs write in unusual ways, and VgaGames' colours.

use blitbob_art::{Animation, FrameRate, Mixer, Movie, Picture, Sound};
use blitbob_files::{InMemory, Inputs};

/// The first sample of a mix of this file, on the left.
fn first_sample(file: &[u8]) -> i16 {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mix.wav");
    let mut mixer = Mixer::create(&path, FrameRate::Pal).unwrap();
    mixer.play_with(0, &Sound::new("a", 100), |_| Ok(file.to_vec())).unwrap();
    assert_eq!(mixer.finish(1).unwrap(), []);
    hound::WavReader::open(path).unwrap().samples().next().unwrap().unwrap()
}

/// One sample of one channel, after a chunk of odd length.
fn wav(tag: u8, more: &[u8], sample: &[u8]) -> Vec<u8> {
    let chunk = |name: &[u8], body: &[u8]| {
        [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
    };
    let (high, bytes) = (if tag == 0xFE { 0xFF } else { 0 }, sample.len() as u8);
    let format = [&[tag, high, 1, 0, 0x44, 0xAC, 0, 0, 0, 0, 0, 0, bytes, 0, 8 * bytes, 0], more];
    let chunks = [chunk(b"fmt ", &format.concat()), chunk(b"JUNK", b"abc"), chunk(b"data", sample)];
    chunk(b"RIFF", &[&b"WAVE"[..], &chunks.concat()].concat())
}

#[test]
fn a_quarter_of_full_scale_is_the_same_in_every_coding() {
    let only_24_bits = [22, 0, 24, 0, 4, 0, 0, 0, 1, 0];
    for file in [
        wav(1, &[], &[0xA0]),
        wav(1, &[], &[0, 0, 0x20]),
        wav(1, &[0, 0], &[0, 0, 0, 0x20]),
        wav(0xFE, &only_24_bits, &[0, 0, 0, 0x20]),
        wav(3, &[], &0.25f32.to_le_bytes()),
        wav(3, &[], &0.25f64.to_le_bytes()),
    ] {
        assert_eq!(first_sample(&file), 8192, "{file:02X?}");
    }
}

#[test]
fn sun_audio_is_mixed() {
    let sun = |encoding: u32, sample: &[u8]| {
        let header = [24, u32::MAX, encoding, 8000, 1].map(u32::to_be_bytes);
        first_sample(&[&b".snd"[..], header.as_flattened(), sample].concat())
    };
    // The ends of G.711's table, and its zero.
    assert_eq!([0x00, 0x80, 0xFF].map(|code| sun(1, &[code])), [-32124, 32124, 0]);
    assert_eq!((sun(2, &[0xE0]), sun(3, &[0x12, 0x34])), (-8192, 0x1234));
}

#[test]
fn a_gif_of_256_colours_stays_exact_where_pixels_do_not_change() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gif");
    let colour = |n: usize| [n as u8, (n * 7) as u8, (n * 31) as u8];
    let frame = |turn: usize| {
        (0..512).map(|n| colour(if n == 300 { 0 } else { n + turn })).collect::<Vec<_>>()
    };
    let mut movie = Movie::create(&path, FrameRate::Pal).unwrap();
    (0..2).for_each(|turn| movie.push(&Picture::from_rgb(32, 16, frame(turn)).unwrap()).unwrap());
    movie.finish().unwrap();
    let mut decoder =
        gif::DecodeOptions::new().read_info(std::fs::File::open(path).unwrap()).unwrap();
    decoder.read_next_frame().unwrap();
    let second = decoder.read_next_frame().unwrap().unwrap();
    let palette = second.palette.as_ref().unwrap().as_chunks::<3>().0;
    assert_eq!(
        second.buffer.iter().map(|&n| palette[usize::from(n)]).collect::<Vec<_>>(),
        frame(1)
    );
}

#[test]
fn a_bitmaps_own_palette_does_not_decide_what_is_transparent() {
    let mask = |bitmap: Vec<u8>| {
        let files = InMemory::from_iter([("a.sprite", &b"[SPRITE]\nb"[..]), ("b", &bitmap)]);
        Animation::load_from("a.sprite", &Inputs::new(files)).unwrap().frames().unwrap()[0].mask()
    };
    let vga = |first: &[u8]| [&b"VG0000200001"[..], first, &[63; 762], &[0, 1]].concat();
    assert_eq!(mask(vga(&[63, 0, 0, 63, 63, 63])), [true, true]);
    assert_eq!(mask(vga(&[0; 6])), [false, false]);
    assert_eq!(mask(b"P3 2 1 255 1 1 1 4 0 0".to_vec()), [false, true]);
}

#[test]
fn a_clm_file_is_a_palette_of_six_bits() {
    let palette = Picture::from_bytes(b"0=0 0 0\r\n\r\n2=63 1 0\r\n", "a.clm").unwrap();
    assert_eq!(palette.palette(), [[0; 3], [0; 3], [252, 4, 0]]);
    let error = Picture::from_bytes(b"0=0 0 0\n1=64 0 0", "a.clm").unwrap_err().to_string();
    assert!(error.contains("a.clm") && error.contains("line 2"), "{error}");
}

#[test]
fn each_kind_of_netpbm_sample_becomes_a_byte() {
    let colours = |file: &[u8]| Picture::from_bytes(file, "a").unwrap().to_rgb();
    assert_eq!(colours(b"P1 2 1 1 0"), [[0; 3], [255; 3]]);
    assert_eq!(colours(b"P5 2 1 255 \x10\x80"), [[16; 3], [128; 3]]);
    assert_eq!(colours(b"P6 1 1 65535 \xFF\xFF\x80\x00\x00\xFF"), [[255, 128, 1]]);
}
