//! Buffers, the backdrop and the Copper lists.

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_helios::{Buffering, DisplayMode, Rect, SliceSpec, SpriteCtrl};

use crate::rig::Rig;

/// The list that COP1LC was last pointed at.
fn copper_list(rig: &Rig) -> Vec<(u16, u16)> {
    let last = |reg| u32::from(rig.writes.iter().rfind(|write| write.0 == reg).unwrap().1);
    let start = ChipAddr(last(Reg::COP1LCH) << 16 | last(Reg::COP1LCL));
    let word = |at| rig.word(start + at) as u16;
    (0..1000).map(|n| (word(4 * n), word(4 * n + 2))).take_while(|it| it.0 != 0xFFFF).collect()
}

fn moves(rig: &Rig, reg: Reg) -> Vec<u16> {
    copper_list(rig).into_iter().filter(|it| it.0 == reg.0).map(|it| it.1).collect()
}

fn first_plane(rig: &Rig) -> ChipAddr {
    let [high, low] = [0, 2].map(|half| u32::from(moves(rig, Reg(Reg::BPL1PTH.0 + half))[0]));
    ChipAddr(high << 16 | low)
}

#[test]
fn the_display_follows_the_finished_buffer() {
    for (mode, order) in [(Buffering::Single, [0, 0, 0]), (Buffering::Triple, [0, 1, 0])] {
        let mut rig = Rig::new(mode);
        let buffers = rig.slice.buffers(&rig).unwrap();
        assert_eq!(buffers[0] == buffers[1], mode == Buffering::Single);
        for buffer in order.map(|index| buffers[index]) {
            assert_eq!(rig.slice.drawing(&rig).unwrap(), buffer);
            rig.pass();
            assert_eq!(rig.slice.finished(&rig).unwrap(), buffer);
            assert_eq!(first_plane(&rig), buffer.plane(&rig, 0).unwrap());
        }
    }
}

#[test]
fn the_scroll_word_is_fetched_only_when_needed() {
    for (mode, x, skipped, registers) in [
        (DisplayMode::Lores, 32, 4, [0x38, 0xD0, 0x00, 60, 0x3200]),
        (DisplayMode::Lores, 35, 4, [0x30, 0xD0, 0xDD, 58, 0x3200]),
        (DisplayMode::Hires, 32, 4, [0x3C, 0xD4, 0x00, 20, 0xB200]),
        (DisplayMode::Hires, 36, 2, [0x34, 0xD4, 0x66, 16, 0xB200]),
    ] {
        let mut rig = Rig::sized(800, 300, |spec| spec.mode = mode);
        rig.slice.scroll_to(&mut rig, x, 3).unwrap();
        rig.pass();
        let regs = [Reg::DDFSTRT, Reg::DDFSTOP, Reg::BPLCON1, Reg::BPL2MOD, Reg::BPLCON0];
        assert_eq!(regs.map(|reg| *moves(&rig, reg).last().unwrap()), registers);
        assert_eq!([Reg::DIWSTRT, Reg::DIWSTOP].map(|reg| moves(&rig, reg)[0]), [0x2C81, 0x2CC1]);
        let plane = rig.slice.finished(&rig).unwrap().plane(&rig, 0).unwrap();
        assert_eq!(first_plane(&rig), plane + 300 + skipped);
    }
}

#[test]
fn stacked_slices_have_their_own_sprites_and_colours_and_one_line_between() {
    let mut rig = Rig::sized(16, 220, |spec| spec.palette = vec![[0x12, 0x34, 0x56]]);
    let upper = rig.slice;
    rig.walker();
    let background = rig.art(3, &["2222"]);
    rig.slice = rig.add_slice(background, |spec| spec.palette = vec![[0xFF, 0, 0x80]]);
    let lower = rig.sprite(2, 0, &["3"]);
    rig.shows(&["2232"]);
    let waits: Vec<_> = copper_list(&rig).iter().map(|it| it.0).filter(|it| it & 1 == 1).collect();
    // Lines 44 + 220 = 264, 265 and 266, past the Copper's eight bits.
    assert_eq!(waits, [0xFFDF, 0x0801, 0x0901, 0x0A01]);
    assert_eq!(moves(&rig, Reg::COLOR00), [0x135, 0xF08]);
    assert_eq!(moves(&rig, Reg::BPLCON0), [0x200, 0x3200, 0x200, 0x3200, 0x200]);

    rig.run(|helios, rig| helios.remove_slice(rig, rig.slice));
    rig.slice = upper;
    upper.set_palette(&mut rig, &[[0xF0, 0xF0, 0]]).unwrap();
    rig.shows(&["..1", "...1"]);
    assert_eq!(
        (moves(&rig, Reg::COLOR00), lower.get(&rig, SpriteCtrl::OnScreen)),
        (vec![0xFF0], 0)
    );
}

#[test]
fn a_triple_slice_shows_its_backdrop_and_cleans_its_margins() {
    let mut rig = Rig::sized(64, 1, |spec| {
        (spec.buffering, spec.view, spec.margin) = (Buffering::Triple, Some([4, 1]), [16, 0]);
    });
    let sprite = rig.sprite(14, 0, &["1111"]);
    rig.shows(&["11", "11"]);
    rig.paint(rig.slice.backdrop(&rig).unwrap().unwrap(), &[&[0; 18][..], &[5; 46]].concat());
    rig.remove(sprite);
    rig.shows(&["..55", "..55"]);
    for buffer in rig.slice.buffers(&rig).unwrap() {
        assert_eq!(buffer.pixels(&rig, Rect::new(0, 0, 16, 1)).unwrap(), [0; 16]);
    }
}

#[test]
fn a_store_through_xoffptr_scrolls() {
    let mut rig = Rig::sized(64, 1, |spec| spec.view = Some([8, 1]));
    let sprite = rig.sprite(5, 0, &["1"]);
    let x = sprite.get(&rig, SpriteCtrl::XOffPtr);
    rig.ram[x.0 as usize + 1] = 3;
    rig.shows(&["..1"]);
    assert_eq!(rig.slice.view(&rig).unwrap(), Rect::new(3, 0, 8, 1));
}

#[test]
fn a_freed_slice_gives_everything_back() {
    let mut rig = Rig::bare();
    let background = rig.art(3, &["2222"]);
    let before = rig.free_bytes();
    rig.slice = rig.add_slice(background, |_| ());
    let set = rig.set_of(1, &["1"]);
    rig.install(set.sprite(&rig, 0).unwrap());
    rig.run(|helios, rig| helios.make_slice_mask(rig, rig.slice));
    rig.pass();
    rig.free(set);
    rig.free(rig.slice);
    assert_eq!(rig.free_bytes(), before);
    assert_eq!(moves(&rig, Reg::BPLCON0), [0x200]);
}

#[test]
fn impossible_slices_are_refused() {
    let mut rig = Rig::bare();
    let plain = SliceSpec::new(rig.art(5, &["........"]));
    let mut refusal = |adjust: fn(&mut SliceSpec)| {
        let mut spec = plain.clone();
        adjust(&mut spec);
        rig.refusal(|helios, rig| helios.make_slice(rig, &spec))
    };
    assert_eq!(
        refusal(|it| it.mode = DisplayMode::Hires),
        "a Hires slice has 1 to 4 planes, not 5"
    );
    assert_eq!(refusal(|it| it.view = Some([9, 1])), "a view 9 wide does not fit a raster 8 wide");
    assert_eq!(refusal(|it| it.margin = [4, 0]), "margins of 4 do not fit a raster 8 wide");
    assert!(refusal(|it| it.wrap = [true, false]).starts_with("to wrap"));
}
