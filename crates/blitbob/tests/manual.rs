//! Follows each page of the manual, and each example in `--help`, as a reader would.
//!
//! | Fence | What happens to the block |
//! |---|---|
//! | `LANGUAGE file:PATH` | It is saved there. |
//! | `sh`, `sh fails:N` | It is run, and must end with status 0 or N. `.ci/` and `tests/debugger` run those that need cargo, an assembler, GDB or a display. |
//! | `text output` | Each line but `...` must be in what the latest `sh` block printed. |
//! | `diff` | Nothing here: `.ci/assembler` assembles both its sides. |
//! | `rust` | Nothing here: it is a doctest of `blitbob-tests`. |

mod common;

use std::fs;
use std::path::Path;

use libtest_mimic::{Arguments, Trial};

use crate::common::{Shell, repository};

const RUN_ELSEWHERE: [&str; 4] = ["cargo ", "m68k-", "blitbob play", "blitbob exec game.exe --gdb"];

fn follow(page: &Path) {
    let (text, shell, mut printed) =
        (fs::read_to_string(page).unwrap(), Shell::new(), String::new());
    for block in text.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').unwrap();
        let (language, option) = fence.split_once(' ').unwrap_or((fence, ""));
        match (language, option.split_once(':').unwrap_or((option, ""))) {
            (_, ("file", name)) => shell.write(name, &format!("{body}\n")),
            ("sh", _) if RUN_ELSEWHERE.iter().any(|start| body.starts_with(start)) => {}
            ("sh", ("", _)) => printed = shell.run(0, body),
            ("sh", ("fails", status)) => printed = shell.run(status.parse().unwrap(), body),
            ("text", ("output", _)) => {
                for line in body.lines().map(str::trim).filter(|line| *line != "...") {
                    assert!(printed.contains(line), "{line:?} is not in:\n{printed}");
                }
            }
            ("rust" | "text" | "yaml" | "diff", ("", _)) => {}
            ("json", ("", _)) => drop(serde_json::from_str::<serde_json::Value>(body).unwrap()),
            _ => panic!("nothing tests a block of `{fence}`"),
        }
    }
    for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
        assert_leads_somewhere(page, link);
    }
}

fn assert_leads_somewhere(page: &Path, link: &str) {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    assert!(target.exists(), "{link} is missing");
    if !anchor.is_empty() {
        let slug = |heading: &str| {
            let kept = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
            kept.trim().to_lowercase().replace(' ', "-")
        };
        let text = fs::read_to_string(target).unwrap();
        let mut headings = text.lines().filter(|line| line.starts_with('#'));
        assert!(headings.any(|heading| slug(heading) == anchor), "{link} is no heading");
    }
}

/// Runs the example of a command, and those of the commands under it.
fn follow_help(shell: &Shell, command: &str) {
    let help = shell.run(0, &format!("{command} --help"));
    let section = |title| help.split(title).nth(1)?.split("\n\n").next();
    let example = section("Example:\n").unwrap_or_else(|| panic!("{command} has no example"));
    assert!(example.trim().starts_with(command), "{example}");
    if command.ends_with("play") {
        shell.says(2, &format!("DISPLAY= {}", example.trim()), &["no display"]);
    } else {
        shell.run(0, example);
    }
    let listed = section("Commands:\n").unwrap_or_default().lines();
    for name in listed.filter_map(|line| line.split_whitespace().next()).filter(|&it| it != "help")
    {
        follow_help(shell, &format!("{command} {name}"));
    }
}

fn main() {
    let mut trials = vec![Trial::test("help", || {
        follow_help(&Shell::new(), "blitbob");
        Ok(())
    })];
    trials.push(Trial::test("every kind of diagnostic has its mend", || {
        let page = fs::read_to_string(repository().join("docs/mistakes.md"))?;
        let shell = Shell::new();
        shell.write("s.toml", "diagnostics.deny = ['?']");
        let refusal = shell.run(2, "blitbob test s.toml");
        let listed =
            refusal.split("The values are ").nth(1).and_then(|rest| rest.split('.').next());
        let kinds: Vec<_> = listed.unwrap_or_default().split(", ").collect();
        assert_eq!(kinds.len(), page.matches("\n### ").count(), "{refusal}");
        for kind in kinds {
            assert!(page.contains(&format!("### `{kind}`")), "{kind}");
        }
        Ok(())
    }));
    for folder in ["", "docs", "fixtures"] {
        for entry in repository().join(folder).read_dir().unwrap() {
            let page = entry.unwrap().path();
            if page.extension().is_some_and(|extension| extension == "md") {
                let name = Path::new(folder).join(page.file_name().unwrap());
                trials.push(Trial::test(name.display().to_string(), move || {
                    follow(&page);
                    Ok(())
                }));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
