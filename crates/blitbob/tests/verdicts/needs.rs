//! A program that needs what is not there is told so, and a file that is no program is refused.

use crate::Shell;

#[test]
fn an_unmet_need_is_named_and_not_blessed() {
    let shell = Shell::new();
    for (program, status, need) in [
        ("bars/banks", 0, "AGA"),
        ("bars/planes8", 0, "AGA"),
        ("needs/scaled", 0, "68020"),
        ("needs/branch", 2, "68020"),
        ("needs/divide", 2, "68020"),
        ("needs/library", 2, "tune.library"),
        ("needs/polite", 0, "tune.library"),
    ] {
        shell.scene(program, "golden.frames = [1]\nframes = 9");
        shell.says(status, "blitbob exec g.exe --frames 9", &[need]);
        shell.says(2, "blitbob init g.exe --frames 9", &[need]);
        shell.says(status.max(1), "blitbob test s.toml --bless", &[need]);
        assert!(["g.toml", "g.golden", "s.golden"].iter().all(|it| !shell.path(it).exists()));
    }
}

#[test]
fn a_program_that_does_without_is_not_warned() {
    let shell = Shell::new();
    shell.is_quiet("blitbob exec fixtures/verdicts/bars/compatible.exe --frames 9 --hints");
    shell.is_quiet("blitbob exec fixtures/verdicts/needs/optional.exe");
    shell.scene("bars/banks", "golden.frames = [5]\ndiagnostics.allow = ['lacking']");
    shell.is_quiet("blitbob test s.toml --bless");
}

#[test]
fn a_file_that_is_no_program_is_refused_as_such() {
    let shell = Shell::new();
    for (name, making, reason) in [
        ("a.adf", "echo version https://git-lfs.github.com/spec/v1", "LFS"),
        ("b.adf", "echo '<html><body>Not found</body></html>'", "text"),
        ("c.exe", "head -c 3 /dev/zero", "hunk header"),
        ("d.ADF", "head -c 1802240 /dev/zero", "boot block"),
        ("notes", "echo These are my notes on the game.", "text"),
    ] {
        shell.says(2, &format!("{making} > {name}; blitbob exec {name}"), &[name, reason]);
    }
    shell.says(0, r"printf '\x60\xfe' > code.bin; blitbob exec code.bin", &["raw code"]);
}
