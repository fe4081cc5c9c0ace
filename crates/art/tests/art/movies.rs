//! Movies, played back by small players written here, and sound mixes.

use std::io::Cursor;
use std::path::Path;

use blitbob_art::{Animation, FrameRate, Mixer, Movie, Picture, Sound, Warning};
use proptest::prelude::*;

use crate::common::{drawn, seeded, stripes, wav};

type Screen = Vec<[u8; 4]>;

fn lay(screen: &mut Screen, stride: usize, [left, top, width]: [usize; 3], patch: &[u8]) {
    for (at, pixel) in patch.as_chunks::<4>().0.iter().enumerate().filter(|(_, p)| p[3] != 0) {
        screen[(top + at / width) * stride + left + at % width] = *pixel;
    }
}

/// Each frame as it is shown, and the width of the rectangle that is stored for it.
fn play(path: &Path) -> Vec<(Screen, usize)> {
    let file = std::fs::read(path).unwrap();
    if file.starts_with(b"GIF") { play_gif(&file) } else { play_apng(&file) }
}

fn play_apng(file: &[u8]) -> Vec<(Screen, usize)> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let (stride, count) =
        (reader.info().width, reader.info().animation_control.unwrap().num_frames);
    let mut data = vec![0; reader.output_buffer_size().unwrap()];
    let mut screen = vec![[0; 4]; data.len() / 4];
    let show = |_| {
        let size = reader.next_frame(&mut data).unwrap().buffer_size();
        let frame = reader.info().frame_control.unwrap();
        if frame.blend_op == png::BlendOp::Source {
            assert_eq!(size, data.len());
            screen.fill([0; 4]);
        }
        let place = [frame.x_offset, frame.y_offset, frame.width].map(|n| n as usize);
        lay(&mut screen, stride as usize, place, &data[..size]);
        (screen.clone(), place[2])
    };
    (0..count).map(show).collect()
}

fn play_gif(file: &[u8]) -> Vec<(Screen, usize)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(file).unwrap();
    let stride = usize::from(decoder.width());
    let mut screen = vec![[0; 4]; stride * usize::from(decoder.height())];
    let show = |frame: gif::Frame| {
        assert_eq!(frame.delay, 2);
        lay(
            &mut screen,
            stride,
            [frame.left, frame.top, frame.width].map(usize::from),
            &frame.buffer,
        );
        let shown = screen.clone();
        if frame.dispose == gif::DisposalMethod::Background {
            screen.fill([0; 4]);
        }
        (shown, usize::from(frame.width))
    };
    decoder.into_iter().map(Result::unwrap).map(show).collect()
}

fn record(name: &str, rate: FrameRate, frames: &[Picture]) -> Vec<(Screen, usize)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut movie = Movie::create(&path, rate).unwrap();
    for frame in frames {
        movie.push(frame).unwrap();
    }
    assert!(!path.exists());
    movie.finish().unwrap();
    play(&path)
}

fn opaque(picture: &Picture) -> Screen {
    picture.to_rgb().into_iter().map(|[r, g, b]| [r, g, b, 255]).collect()
}

#[test]
fn only_changes_are_stored_even_when_the_palette_changes() {
    let moved = drawn(&["1111", "1121"]);
    let recoloured = Picture::from_indices(4, 2, vec![1; 8], vec![[7; 3]; 2]).unwrap();
    let frames = [drawn(&["1111", "1211"]), moved.clone(), moved, recoloured];
    let expected: Vec<_> = frames.iter().map(opaque).zip([4, 2, 1, 4]).collect();
    for name in ["x.png", "x.gif"] {
        assert_eq!(record(name, FrameRate::Pal, &frames), expected, "{name}");
    }
}

#[test]
fn a_movie_can_pass_256_colours() {
    let frame = |blue| Picture::from_rgb(200, 1, (0..200).map(|red| [red, 0, blue]).collect());
    let frames = [frame(1).unwrap(), frame(2).unwrap()];
    let expected: Vec<_> = frames.iter().map(opaque).zip([200; 2]).collect();
    for name in ["x.apng", "x.gif"] {
        assert_eq!(record(name, FrameRate::Pal, &frames), expected, "{name}");
    }
}

#[test]
fn a_gif_keeps_time_at_60_hertz_by_dropping_frames() {
    let second = vec![stripes(); 60];
    assert_eq!(record("x.gif", FrameRate::Ntsc, &second).len(), 50);
    assert_eq!(record("x.png", FrameRate::Ntsc, &second).len(), 60);
}

#[test]
fn a_preview_leaves_no_trails() {
    let mut animation = Animation::new();
    animation.add(drawn(&["10"]), 2, None).unwrap();
    animation.add(drawn(&["01"]), 1, None).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (dot, clear) = ([24, 12, 4, 255], [0; 4]);
    for path in ["x.png", "x.gif"].map(|name| folder.path().join(name)) {
        animation.save_preview(&path, FrameRate::Pal).unwrap();
        let screens: Vec<_> = play(&path).into_iter().map(|(screen, _)| screen).collect();
        assert_eq!(screens, [[dot, clear], [dot, clear], [clear, dot]]);
    }
}

#[test]
fn a_movie_that_fails_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for path in ["x.png", "x.gif"].map(|name| folder.path().join(name)) {
        assert!(Movie::create(&path, FrameRate::Pal).unwrap().finish().is_err());
        let mut movie = Movie::create(&path, FrameRate::Pal).unwrap();
        movie.push(&stripes()).unwrap();
        assert!(movie.push(&drawn(&["1"])).unwrap_err().to_string().contains("frame 2 is 1 x 1"));
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

/// Mixes cues of (frame, volume, file) over two frames.
fn mix(cues: &[(u64, u8, &[u8])]) -> (Vec<i16>, Vec<Warning>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mix.wav");
    let mut mixer = Mixer::create(&path, FrameRate::Pal).unwrap();
    for &(frame, volume, file) in cues {
        let sound = Sound::new(crc32fast::hash(file).to_string(), volume);
        mixer.play_with(frame, &sound, |_| Ok(file.to_vec())).unwrap();
    }
    let warnings = mixer.finish(2).unwrap();
    (hound::WavReader::open(path).unwrap().samples().map(Result::unwrap).collect(), warnings)
}

#[test]
fn sounds_start_on_their_frame_add_up_and_clip() {
    let stereo = wav(2, 44_100, 16, &[1000, -1000, 30_000, -30_000]);
    let (samples, warnings) = mix(&[(1, 50, &stereo), (1, 100, &stereo)]);
    assert_eq!((samples.len(), warnings.len()), (2 * 882 * 2, 0));
    assert_eq!(samples[882 * 2 - 1..][..6], [0, 1500, -1500, 32_767, -32_768, 0]);
}

#[test]
fn a_slow_mono_sound_is_resampled_and_plays_to_its_end() {
    let (samples, _) = mix(&[(2, 200, &wav(1, 22_050, 8, &[0, 10]))]);
    assert_eq!(samples[2 * 882 * 2..], [0, 0, 2560, 2560, 5120, 5120, 5120, 5120]);
}

#[test]
fn another_format_is_one_warning_and_silence() {
    let (samples, warnings) = mix(&[(0, 100, b"MThd"), (1, 100, b"MThd")]);
    assert!(samples.iter().all(|&sample| sample == 0));
    assert!(matches!(&warnings[..], [Warning::SoundNotMixed { .. }]));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_damaged_sound_never_spoils_the_mix(at in 0..44usize, byte: u8, length in 30..60usize) {
        let mut file = wav(1, 8000, 16, &[1, 2, 3, 4]);
        file[at] = byte;
        file.truncate(length);
        prop_assert!(mix(&[(0, 100, &file)]).0.len() >= 2 * 882 * 2);
    }
}
