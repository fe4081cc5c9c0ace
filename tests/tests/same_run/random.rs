//! Random programs for the 68000, the Copper, the blitter and the display.

use blitbob::Scene;
use proptest::prelude::*;

/// Planes, sprites, blits and the 68000's own accesses all fall in these 8 KiB, so that they meet.
pub const ARENA: u16 = 0x2000;
/// The Copper's list is at its end.
const LIST: u16 = 0x3E00;
pub const FRAMES: usize = 3;
/// `btst #6,2(a6)` and `bne.s *-6`.
const WAIT_BLIT: [u16; 4] = [0x082E, 6, 2, 0x66F8];

type Words = Vec<u16>;

fn in_arena() -> impl Strategy<Value = u16> {
    (0..0x1000u16).prop_map(|word| ARENA + 2 * word)
}

fn one_of(values: &[u16]) -> impl Strategy<Value = u16> + use<> {
    prop::sample::select(values.to_vec())
}

/// A register and its value.
fn any_write() -> impl Strategy<Value = (u16, u16)> {
    let masked =
        |regs: &[u16], mask: u16| (one_of(regs), any::<u16>().prop_map(move |it| it & mask));
    prop_oneof![
        3 => ((0xC0..0xE0u16).prop_map(|n| 2 * n), any::<u16>()),
        2 => (Just(0x100), one_of(&[0x0200, 0x2200, 0x4200, 0x5200, 0x6200, 0x6A00, 0x6600, 0x7200, 0xA200, 0xC204])),
        2 => masked(&[0x102, 0x104, 0x098, 0x110, 0x118], 0xFFFF),
        1 => masked(&[0x108, 0x10A, 0x060, 0x062, 0x064, 0x066], 0x003E),
        1 => (one_of(&[0x092, 0x094]), 0x10..0xE0u16),
        3 => (one_of(&[0x0E2, 0x0E6, 0x0EA, 0x0F6, 0x122, 0x12A, 0x04A, 0x052, 0x056]), in_arena()),
        2 => ((0xA0..0xC0u16).prop_map(|n| 2 * n), any::<u16>()),
        2 => (Just(0x096), one_of(&[0x8400, 0x0400, 0x8120, 0x8120, 0x0100, 0x0020, 0x8003, 0x0001, 0x8040])),
        1 => (one_of(&[0x0A4, 0x0A6, 0x0B4, 0x0B6]), 1..400u16),
        1 => (Just(0x09C), one_of(&[0x8010, 0x8004, 0x0070])),
        1 => (Just(0x058), (1..12u16, 1..8u16).prop_map(|(rows, words)| rows << 6 | words)),
    ]
}

fn any_blit() -> impl Strategy<Value = Vec<(u16, u16)>> {
    let con0 = prop_oneof![any::<u16>(), one_of(&[0x0100, 0x09F0, 0x5FCA, 0x0BCA])];
    let con1 = one_of(&[0, 0, 0, 0x5000, 2, 0x0A, 0x0016, 0x0051, 0x0005, 0x0013]);
    let width = prop_oneof![Just(2), 1..22u16];
    (con0, con1, [in_arena(), in_arena(), in_arena(), in_arena()], -2..20i16, width, 1..60u16)
        .prop_map(|(con0, con1, pointers, modulo, width, rows)| {
            let mut writes = vec![(0x040, con0), (0x042, con1), (0x044, !0), (0x046, !0)];
            for (n, pointer) in (0..).zip(pointers) {
                writes.extend([
                    (0x048 + 4 * n, 0),
                    (0x04A + 4 * n, pointer),
                    (0x060 + 2 * n, (2 * modulo) as u16),
                ]);
            }
            writes.push((0x058, rows << 6 | width));
            writes
        })
}

/// `move.w #value,reg(a6)`
fn moves(writes: &[(u16, u16)]) -> Words {
    writes.iter().flat_map(|&(reg, value)| [0x3D7C, value, reg]).collect()
}

/// A loop of the instructions that waits are made of, with any condition, and then the flags to D1.
fn any_wait() -> impl Strategy<Value = Words> {
    // D5, D6, reg(a6), a word that the handler counts up, one in the arena, and the stack.
    let source = prop_oneof![
        one_of(&[5, 6]).prop_map(|register| vec![register]),
        one_of(&[0x002, 0x004, 0x004, 0x006, 0x01E, 0x016]).prop_map(|reg| vec![0x2E, reg]),
        one_of(&[0x100, ARENA]).prop_map(|address| vec![0x38, address]),
        one_of(&[0xFFF0, 0xFFF2]).prop_map(|offset| vec![0x2F, offset]),
    ];
    let instruction =
        (0..22, source, 0..3u16, any::<u16>()).prop_map(|(kind, source, size, number)| {
            let (mode, rest) = (source[0], &source[1..]);
            let (bits, immediate) =
                (size << 6, [number >> 9, number][usize::from(size < 2)..].to_vec());
            let choose = |opcodes: &[u16]| opcodes[usize::from(number) % opcodes.len()];
            let head = match kind {
                // move to D5; or, sub, cmp, `and` and add to D5; tst; cmpi; btst.
                0..4 => vec![[0x1A00, 0x3A00, 0x2A00][usize::from(size)] | mode],
                4..8 => vec![choose(&[0x8A00, 0x9A00, 0xBA00, 0xCA00, 0xDA00]) | bits | mode],
                8 => vec![0x4A00 | bits | mode],
                9 => [vec![0x0C00 | bits | mode], immediate].concat(),
                10 => vec![0x0800 | mode, number % 32],
                11 => vec![0x0D00 | mode],
                // ori, andi, subi, addi and eori to D5.
                12 | 13 => {
                    return [
                        vec![choose(&[0x005, 0x205, 0x205, 0x405, 0x605, 0xA05]) | bits],
                        immediate,
                    ]
                    .concat();
                }
                // asr, lsr, lsl, ror, rol, addq and subq on D5.
                14 | 15 => {
                    return vec![
                        choose(&[0xE005, 0xE00D, 0xE10D, 0xE01D, 0xE11D, 0x5005, 0x5105])
                            | number & 0x0E00
                            | bits,
                    ];
                }
                // clr, not and eor D6 on D5.
                16 => return vec![choose(&[0x4205, 0x4605, 0xBD05]) | bits],
                // swap, ext, moveq and nop.
                17 => return vec![choose(&[0x4845, 0x4885, 0x48C5, 0x7A00 | number >> 8, 0x4E71])],
                // move.w or move.l to -16(sp).
                18 | 19 => return [&[choose(&[0x3F40, 0x2F40]) | mode], rest, &[0xFFF0]].concat(),
                // bsr.s over; bra.s on; over: move.w SOURCE,d5; rts
                20 => {
                    return [
                        &[0x6102, 0x6004 + 2 * rest.len() as u16, 0x3A00 | mode],
                        rest,
                        &[0x4E75],
                    ]
                    .concat();
                }
                // lea 4(a6),a1; move.w (a1)+,d5; a branch past a nop.
                _ => return vec![0x43EE, 4, 0x3A19, 0x6202 + ((number % 14) << 8), 0x4E71],
            };
            [&head[..], rest].concat()
        });
    (prop::collection::vec(instruction, 1..6), 2..16u16, 0..6u16).prop_map(|(body, stay, bit)| {
        // btst #n,6(a6) and a branch out, so that it ends; then the body, and a branch back.
        let body = body.concat();
        let length = 2 * body.len() as u16;
        let exit = [0x082E, bit, 6, 0x6600 | (length + 2)];
        let back = 0x6000 | stay << 8 | (length + 10).wrapping_neg() & 0xFF;
        // move.w sr,d7; add.w d7,d1; add.l d5,d6; add.l -16(sp),d6
        [&exit[..], &body, &[back, 0x40C7, 0xD247, 0xDC85, 0xDCAF, 0xFFF0]].concat()
    })
}

/// A few instructions. What they read is added up in D1.
fn any_code() -> impl Strategy<Value = Words> {
    prop_oneof![
        3 => any_blit().prop_map(|blit| [&WAIT_BLIT[..], &moves(&blit)].concat()),
        1 => any_blit().prop_map(|blit| moves(&blit)),
        6 => any_wait(),
        3 => any_write().prop_map(|write| moves(&[write])),
        // add.w address,d1 and move.w d1,address
        4 => (one_of(&[0xD278, 0x31C1]), in_arena()).prop_map(|(opcode, address)| vec![opcode, address]),
        // add.w reg(a6),d1
        2 => one_of(&[0x002, 0x006, 0x00E, 0x01E]).prop_map(|reg| vec![0xD26E, reg]),
        // lea address,a0; moveq #n,d0; loop: add.w d1,(a0)+; dbf d0,loop
        2 => (in_arena(), 0..60u16).prop_map(|(address, n)| vec![0x41F8, address, 0x7000 | n, 0xD358, 0x51C8, 0xFFFC]),
        // mulu #n,d2
        1 => any::<u16>().prop_map(|n| vec![0xC4FC, n]),
        // btst #n,6(a6); beq.s *-6
        1 => (0..5u16).prop_map(|bit| vec![0x082E, bit, 6, 0x67F8]),
        // move.l 4(a6),d0; and.l #mask,d0; bne.s *-10
        1 => one_of(&[0x0700, 0x1F00, 0x03C0]).prop_map(|mask| vec![0x202E, 4, 0xC0BC, 0, mask, 0x66F4]),
        // move.w $100,d0; loop: cmp.w $100,d0; beq.s loop
        1 => Just(vec![0x3038, 0x100, 0xB078, 0x100, 0x67FA]),
        // btst #6,$bfe001; beq.s out; btst #n,6(a6); beq.s loop
        2 => (0..7u16).prop_map(|bit| vec![0x0839, 6, 0x00BF, 0xE001, 0x6708, 0x082E, bit, 6, 0x67EE]),
        // move.l 4(a6),d5; lsr.l #1,d5; lsr.w #7,d5; and.w #15,d5; bne.s loop
        1 => Just(vec![0x2A2E, 4, 0xE28D, 0xEE4D, 0x0245, 15, 0x66F2]),
        // bsr.s over; bra.s on; over: move.l d1,-(sp); add.l (sp)+,d6; rts
        1 => Just(vec![0x6102, 0x6006, 0x2F01, 0xDC9F, 0x4E75]),
        // add.b $bfe401,d1
        1 => Just(vec![0xD239, 0x00BF, 0xE401]),
        // stop #$2000
        1 => Just(vec![0x4E72, 0x2000]),
    ]
}

fn any_list() -> impl Strategy<Value = Words> {
    let instruction = prop_oneof![
        6 => any_write().prop_map(|(reg, value)| vec![reg, value]),
        // A wait for a place in every sixteenth line, and perhaps for the blitter.
        3 => (any::<u16>(), one_of(&[0x8FFE, 0x0FFE, 0x80FE, 0x80FF])).prop_map(|(place, mask)| vec![place & 0x0FDE | 1, mask]),
        1 => (44..250u16).prop_map(|line| vec![line << 8 | 0x07, 0xFFFE]),
    ];
    prop::collection::vec(instruction, 0..60)
        .prop_map(|list| [list.concat(), vec![0xFFFF, 0xFFFE]].concat())
}

/// A scene, with its code in chip, slow or fast RAM.
pub fn any_scene() -> impl Strategy<Value = Scene> {
    let place = prop::sample::select(vec![0x1_0000, 0x1_0000, 0xC0_0000, 0x20_0000]);
    let machine = prop::sample::select(vec!["", "chipset = 'ocs'", "video = 'ntsc'"]);
    let noise = prop::collection::vec(any::<u16>(), 61);
    (prop::collection::vec(any_code(), 1..25), any_list(), noise, place, machine).prop_map(
        |(code, list, noise, place, machine)| scene_of(&code, list, &noise, place, machine),
    )
}

fn scene_of(code: &[Words], list: Words, noise: &[u16], place: u32, machine: &str) -> Scene {
    let planes = (0..6).flat_map(|n| [0x0E0 + 4 * n, 0, 0x0E2 + 4 * n, ARENA + 0x200 * n]);
    let list: Words = planes.chain(list).collect();
    let display = [(0x08E, 0x2C81), (0x090, 0x9CC1), (0x092, 0x38), (0x094, 0xD0), (0x100, 0x4200)];
    let start =
        [(0x02E, noise[0] & 2), (0x082, LIST), (0x088, 0), (0x096, 0x83E0), (0x09A, 0xC1F4)];
    let (body, set_up) = (code.concat(), [moves(&display), moves(&start)].concat());
    // The stack is where the planes are, or beside the code.
    let stack = if noise[1].is_multiple_of(3) { u32::from(ARENA) + 0x400 } else { place + 0x8000 };
    // lea $dff000,a6; lea stack,sp; and at the end a branch back to the body.
    let code = [
        &[0x4DF9, 0x00DF, 0xF000, 0x4FF9, (stack >> 16) as u16, stack as u16],
        &set_up[..],
        &body,
        &[0x6000, (-2 - 2 * body.len() as i16) as u16],
    ];
    let bytes: Vec<u8> = code.concat().into_iter().flat_map(u16::to_be_bytes).collect();
    // add.w 6(a6),d3; add.w d3,d4; add.l d5,d4; addq.w #1,$100; move.w #$3fff,$9c(a6); rte
    let handler = [0xD66E, 6, 0xD843, 0xD885, 0x5278, 0x100, 0x3D7C, 0x3FFF, 0x9C, 0x4E73];
    let text = format!(
        "frames = {FRAMES}
            program = {{ file = 'code', address = {place} }}
            load = [
                {{ address = {ARENA}, words = {:?} }},
                {{ address = {LIST}, words = {list:?} }},
                {{ address = 0x64, words = {:?} }},
                {{ address = 0x1F0000, words = {handler:?} }},
            ]
            [machine]
            slow = 64
            fast = 64
            {machine}",
        noise.repeat(67),
        [0x1F, 0].repeat(6),
    );
    let text = if machine.contains("ocs") { text.replace("0x1F0000", "0x070000") } else { text };
    Scene::parse("random.toml", &text)
        .unwrap()
        .with_files(move |_: &std::path::Path| Ok(bytes.clone()))
}

/// A CIA's timer runs out again and again, in a wait that polls its request or in one with a stack frame.
pub fn waits_that_meet_a_timer(period: u16) -> [Scene; 2] {
    // move.b to CIA-B's TALO, TAHI, ICR and CRA.
    let writes = [(period & 0xFF, 0xD400), (period >> 8, 0xD500), (0x81, 0xDD00), (0x11, 0xDE00)];
    let timer: Words =
        writes.into_iter().flat_map(|(byte, register)| [0x13FC, byte, 0x00BF, register]).collect();
    // wait: btst #5,$1e(a6); beq.s wait; add.w 6(a6),d1; tst.b ICR; move.w #$2000,$9c(a6); bra.s wait
    let polls = vec![
        0x082E, 5, 0x1E, 0x67F8, 0xD26E, 6, 0x4A39, 0x00BF, 0xDD00, 0x3D7C, 0x2000, 0x9C, 0x60E6,
    ];
    // lea handler(pc),a0; move.l a0,$78.w; move.w #$a000,$9a(a6)
    let enables = [0x41FA, 0x0018, 0x21C8, 0x78, 0x3D7C, 0xA000, 0x9A];
    // wait: link a5,#-4; move.l 4(a6),d5; unlk a5; bra.s wait
    let links = [0x4E55, 0xFFFC, 0x2A2E, 4, 0x4E5D, 0x60F4];
    // handler: add.l 2(sp),d4; tst.b ICR; move.w #$2000,$9c(a6); rte
    let handler = [0xD8AF, 2, 0x4A39, 0x00BF, 0xDD00, 0x3D7C, 0x2000, 0x9C, 0x4E73];
    let linking = [&timer[..], &enables, &links, &handler].concat();
    [[timer, polls].concat(), linking]
        .map(|code| scene_of(&[code], vec![0xFFFF, 0xFFFE], &[1; 61], 0x20_0000, ""))
}

/// A wait for the blitter runs on into the next line, whose first slots are usually all free.
pub fn wait_that_meets_early_bitplanes() -> Scene {
    let clear = [(0x040, 0x0100), (0x056, ARENA), (0x058, 60 * 64 + 20)];
    let code = [moves(&[(0x092, 0x08)]), moves(&clear), WAIT_BLIT.to_vec(), vec![0xD26E, 0x006]];
    scene_of(&code, vec![0xFFFF, 0xFFFE], &[0; 61], 0x1_0000, "chipset = 'ocs'")
}
