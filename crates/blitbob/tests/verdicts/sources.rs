//! A report quotes only the program's own source files, whatever its debug information names.

use std::fs;

use crate::Shell;

/// A program that starts a blit, in line 2 of the file that it names.
fn program(source: &str) -> Vec<u8> {
    let mut name = source.as_bytes().to_vec();
    name.resize(name.len().next_multiple_of(4), 0);
    let length = name.len() as u32 / 4;
    // move.w #$8240,DMACON; move.w #$41,BLTSIZE; moveq #0,d0; rts
    let code = [0x33FC_8240, 0xDF_F096, 0x33FC_0041, 0xDF_F058, 0x7000_4E75];
    let longs = |longs: &[u32]| longs.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>();
    let hunk = [longs(&[0x3F3, 0, 1, 0, 0, 5, 0x3E9, 5]), longs(&code)].concat();
    let head = [longs(&[0x3F1, length + 5, 0]), b"LINE".into(), longs(&[length])].concat();
    [hunk, head, name, longs(&[2, 0, 0x3F2])].concat()
}

fn is_quoted(shell: &Shell, folder: &str, source: &str) -> bool {
    fs::create_dir_all(shell.path(folder)).unwrap();
    fs::write(shell.path(folder).join("g.exe"), program(source)).unwrap();
    shell.run(0, &format!("cd {folder}; timeout 60 blitbob exec g.exe --report r.html"));
    shell.report(&format!("{folder}/r.html")).to_string().contains("THE TEXT")
}

#[test]
fn only_sources_of_the_project_are_quoted() {
    let shell = Shell::new();
    let own = ["home/game/main.s", "home/game/src/Draw.C"];
    let others = ["home/game/.git/config", "home/game/.git/a.s", "home/game/.env.s"];
    let far = ["home/game/keys.txt", "home/other/secret.s", "home/notes.s", "far/far.s"];
    for name in own.iter().chain(&others).chain(&far) {
        shell.write(name, "one\nTHE TEXT\n");
    }
    shell
        .run(0, "cd home/game; ln -s ../../far/far.s link.s; ln -s keys.txt keys.s; mkfifo fifo.s");

    for source in ["main.s", "Work:game/MAIN.S", r"C:\Users\me\game\src\draw.c"] {
        assert!(is_quoted(&shell, "home/game", source), "{source}");
    }
    assert!(is_quoted(&shell, "home/game/out", "../main.s"));
    let absolute = shell.path("far/far.s").display().to_string();
    let hidden = [".git/config", ".git/a.s", ".env.s", "keys.txt", "keys.s", "link.s", "fifo.s"];
    for source in hidden.into_iter().chain(["../other/secret.s", "../notes.s", &absolute]) {
        assert!(!is_quoted(&shell, "home/game", source), "{source}");
    }
}

#[test]
fn a_namesake_of_a_source_is_not_quoted() {
    let shell = Shell::new();
    shell.write("home/engine/main.s", "one\nthe source\n");
    shell.write("home/game/main.s", "one\nTHE TEXT\n");
    assert!(!is_quoted(&shell, "home/game", "engine/main.s"));
}
