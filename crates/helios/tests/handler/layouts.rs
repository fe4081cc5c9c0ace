//! The field tables against the recorded layout, the docs, an assembler and a C compiler.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use blitbob_helios::{AnimCtrl, Basis, FieldType, Layout, SpriteCtrl};

fn project_file(path: &str) -> String {
    fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn spritectrl_matches_the_recorded_layout() {
    assert_eq!(SpriteCtrl::LAYOUT.to_tsv(), project_file("fixtures/spritectrl.tsv"));
    assert_eq!(size_of::<SpriteCtrl>(), 320);
}

#[test]
fn spriteanim_has_its_worked_out_offsets() {
    let layout = AnimCtrl::LAYOUT;
    assert_eq!((layout.fields.len(), layout.size), (69, 178));
    let names = ["Image", "RemCode", "CollCode", "CountDown", "ThisFrame", "ID", "UserStatus"];
    assert_eq!(names.map(|it| layout.field(it).unwrap().offset), [16, 22, 40, 48, 58, 112, 176]);
}

fn markdown(layout: &Layout) -> String {
    let mut table =
        "| Offset | Field | Type | Basis | Meaning |\n|---:|---|---|---|---|\n".to_owned();
    for field in layout.fields {
        let kind = match field.kind {
            FieldType::Signed => "signed word",
            FieldType::Unsigned => "word",
            FieldType::Forth => "CFA",
            FieldType::Long => "long",
            _ => "pointer",
        };
        let basis = match field.basis {
            Basis::Documented => "documented",
            Basis::Reading => "reading",
            _ => "unused",
        };
        let (offset, name, meaning) = (field.offset, field.name, field.meaning);
        writeln!(table, "| {offset} | `{name}` | {kind} | {basis} | {meaning} |").unwrap();
    }
    table
}

#[test]
fn the_field_reference_is_current() {
    let page = project_file("docs/fields.md");
    let stale: Vec<_> = Layout::ALL.iter().map(markdown).filter(|it| !page.contains(it)).collect();
    assert!(stale.is_empty(), "docs/fields.md should hold:\n{}", stale.join("\n"));
}

/// Has a tool accept a source file.
fn accepted(tool: &str, arguments: &[&str], name: &str, source: &str) {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join(name), source).unwrap();
    let output = Command::new(tool).args(arguments).arg(name).current_dir(&dir).output();
    let output = output.unwrap_or_else(|error| panic!("{tool}: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs m68k-linux-gnu-as; .ci/run has it"]
fn the_include_file_assembles_with_the_right_values() {
    for layout in Layout::ALL {
        let mut source = layout.to_asm();
        for field in layout.fields {
            let symbol = format!("{}_{}", layout.name, field.name);
            writeln!(source, "\tifne\t{symbol}-{}\n\tfail\t1\n\tendc", field.offset).unwrap();
        }
        accepted("m68k-linux-gnu-as", &["--mri", "-m68000"], "layout.s", &source);
    }
}

#[test]
fn the_header_compiles_with_the_right_offsets() {
    let mut source = "#include <stddef.h>\n".to_owned();
    for layout @ Layout { name, size, .. } in Layout::ALL {
        writeln!(source, "{}_Static_assert(sizeof({name}) == {size}, \"\");", layout.to_c())
            .unwrap();
        for field in layout.fields {
            let field = field.name;
            writeln!(source, "_Static_assert(offsetof({name}, {field}) == {name}_{field}, \"\");")
                .unwrap();
        }
    }
    accepted("gcc", &["-std=c11", "-Wall", "-Werror", "-c"], "layout.c", &source);
}

#[test]
fn the_68000_code_has_the_present_offsets() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/m68k/offsets.i");
    let text = blitbob_helios::m68k::include_file();
    if std::env::var_os("BLITBOB_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(text.lines()), "renew it, and run `.ci/assembler --write`");
}
