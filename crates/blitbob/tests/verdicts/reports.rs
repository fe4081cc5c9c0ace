//! A report shows the bitmaps that are on show, or soon will be, and no others.

use crate::Shell;

/// How many there are in each of so many frames.
fn bitmaps(shell: &Shell, program: &str, frames: usize) -> Vec<usize> {
    shell.run(0, &format!("blitbob exec {program} --frames {frames} --report r.html"));
    let report = shell.report("r.html");
    let frames = report["frames"].as_array().unwrap();
    frames.iter().map(|frame| frame["buffers"].as_array().unwrap().len()).collect()
}

#[test]
fn a_bitmap_is_there_two_frames_before_it_is_shown() {
    let code = [
        "4df9 00df f000",           // lea $dff000,a6
        "3d7c 1200 0100",           // One plane,
        "2d7c 2c81 2cc1 008e",      // in the usual window
        "2d7c 0038 00d0 0092",      // and with the usual fetch.
        "3d7c 8340 0096",           // DMA on
        "7402 4842 7603",           // D2 is the plane: $20000 for three frames, which D3 counts.
        "2d42 00e0",                // main: show it,
        "2d7c 01ff 0000 0040",      // and blit ones
        "2d42 0054 3d7c 0114 0058", // into its first rows.
        "0c2e 00c8 0006 66f8",      // Wait for line 200,
        "202e 0004 c0bc 0001 ff00", // and then for
        "66f4",                     // line 0.
        "5343 66d2",                // subq.w #1,d3; bne.s main
        "7403 4842 60cc",           // From frame 4 on, the plane is $30000.
    ];
    let shell = Shell::new();
    shell.write("soon.hex", &code.join("\n"));
    assert_eq!(bitmaps(&shell, "soon.hex", 3), [1, 2, 2]);
}

#[test]
fn what_a_lost_copper_shows_is_no_bitmap() {
    let program = "fixtures/portability/faults/noend.exe";
    assert_eq!(bitmaps(&Shell::new(), program, 6), [0; 6]);
}
