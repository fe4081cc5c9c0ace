use blitbob_system::Address;
use std::fmt::Write;

fn at_1000(words: &[u16]) -> (String, usize) {
    let word_at = |at: Address| words.get((at.0 - 0x1000) as usize / 2).copied().unwrap_or(0);
    let (text, next) =
        super::disassembler::decode(Address(0x1000), &word_at, &|at| format!("${:x}", at.0));
    (text, (next.0 - 0x1000) as usize / 2)
}

/// The encodings are worked out from Motorola's manual.
#[test]
fn each_group_of_instructions_is_spelt() {
    let cases: [(&[u16], &str); 20] = [
        (&[0x23FC, 0x0001, 0x2345, 0x00DF, 0xF080], "move.l #$12345,$dff080"),
        (&[0x3D70, 0x18FE, 0x0058], "move.w -2(a0,d1.l),$58(a6)"),
        (&[0x082E, 0x0006, 0x0002], "btst #6,2(a6)"),
        (&[0x027C, 0xF8FF], "andi.w #$f8ff,sr"),
        (&[0x03C8, 0x0004], "movep.l d1,4(a0)"),
        (&[0x48E7, 0xE0C2], "movem.l d0-d2/a0-a1/a6,-(sp)"),
        (&[0x4CDF, 0x4307], "movem.l (sp)+,d0-d2/a0-a1/a6"),
        (&[0x41FA, 0xFFFE], "lea $1000(pc),a0"),
        (&[0x4EAE, 0xFDD8], "jsr -$228(a6)"),
        (&[0x2C78, 0x0004], "move.l 4.w,a6"),
        (&[0x51CF, 0xFFF0], "dbf d7,$ff2"),
        (&[0x66F8], "bne.s $ffa"),
        (&[0x70FF], "moveq #-1,d0"),
        (&[0x5089], "addq.l #8,a1"),
        (&[0xC3FC, 0x0028], "muls.w #$28,d1"),
        (&[0xC189], "exg d0,a1"),
        (&[0xB348], "cmpm.w (a0)+,(a1)+"),
        (&[0xE859], "ror.w #4,d1"),
        (&[0x4E75], "rts"),
        (&[0x49C0], "dc.w $49c0"),
    ];
    for (words, text) in cases {
        assert_eq!(at_1000(words), (text.into(), words.len()));
    }
}

#[test]
#[ignore = "needs m68k-linux-gnu-as"]
fn every_opcode_assembles_to_itself() {
    let all = (0..=u16::MAX).map(|opcode| [opcode, 0x0012, 0x0034, 0x0056, 0x0078]);
    let (mut source, mut expected) = (String::new(), Vec::new());
    for words in all {
        let (text, len) = at_1000(&words);
        // An assembler makes its own choices for these.
        let is_relative = text.contains("(pc") || words[0] >> 12 == 6 || text.starts_with("db");
        let has_twin = words[0] >> 12 >= 8 && words[0] & 0x3F == 0x3C && words[0] & 0xC0 != 0xC0;
        if !is_relative && !has_twin && !text.starts_with("dc.w") {
            writeln!(source, " {text}").unwrap();
            expected.push((text, words[..len].to_vec()));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.s"), source).unwrap();
    let script = "m68k-linux-gnu-as --mri -m68000 -o all.o all.s && m68k-linux-gnu-objcopy -O binary all.o all.bin";
    assert!(
        std::process::Command::new("sh")
            .args(["-c", script])
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let bytes = std::fs::read(folder.path().join("all.bin")).unwrap();
    let mut words = bytes.as_chunks().0.iter().map(|&it| u16::from_be_bytes(it));
    for (text, wanted) in expected {
        assert_eq!(words.by_ref().take(wanted.len()).collect::<Vec<_>>(), wanted, "{text}");
    }
}
