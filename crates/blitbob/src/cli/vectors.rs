//! `vectors run` and `vectors check`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use blitbob::art::read_file;
use blitbob::vectors::{self, Outcome, Vector};
use rayon::prelude::*;

use crate::arguments::VectorsCommand;
use crate::{Result, Status, say};

fn read<T>(
    path: &Path,
    parse: fn(&str) -> std::result::Result<Vec<T>, vectors::Error>,
) -> Result<Vec<T>> {
    let text = String::from_utf8_lossy(&read_file(path)?).into_owned();
    Ok(parse(&text).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn read_vectors(files: &[PathBuf], recorded: bool) -> Result<Vec<Vector>> {
    let mut all = Vec::new();
    for path in files {
        if path.is_dir() {
            let files = path.join("*.jsonl");
            return Err(format!("{} is a folder; give {}", path.display(), files.display()).into());
        }
        let vectors = read(path, Vector::parse_all)?;
        if let Some(vector) = vectors.iter().find(|vector| recorded && vector.expected().is_none())
        {
            return Err(format!(
                "{}: `{}` has no `expect` to check against",
                path.display(),
                vector.name()
            )
            .into());
        } else if recorded && vectors.is_empty() {
            return Err(format!("{}: it has no vectors", path.display()).into());
        }
        all.extend(vectors);
    }
    Ok(all)
}

pub fn run(command: &VectorsCommand) -> Result {
    match command {
        VectorsCommand::Run { files, engine } => {
            let line = |vector: &Vector| format!("{}\n", vector.run((*engine).into()));
            crate::print(
                read_vectors(files, false)?.par_iter().map(line).collect::<String>().as_bytes(),
            )
        }
        VectorsCommand::Script { files } => {
            let vectors = read_vectors(files, false)?;
            if let Some(odd) = vectors.iter().map(Vector::name).find(|it| {
                it.is_empty() || it.contains([' ', '"', '\\']) || it.contains(char::is_control)
            }) {
                return Err(
                    format!("{odd:?}: in a script, a name is one word with no quotes").into()
                );
            }
            crate::print(vectors.par_iter().map(Vector::script).collect::<String>().as_bytes())
        }
        VectorsCommand::Check { files, results, engine, explain } => {
            let vectors = read_vectors(files, true)?;
            let outcomes = match results {
                Some(path) => {
                    let given = read(path, Outcome::parse_all)?;
                    let given: BTreeMap<_, _> =
                        given.iter().map(|outcome| (outcome.name.as_str(), outcome)).collect();
                    vectors
                        .iter()
                        .map(|vector| given.get(vector.name()).copied().cloned())
                        .collect()
                }
                None => vectors
                    .par_iter()
                    .map(|vector| Some(vector.run((*engine).into())))
                    .collect::<Vec<_>>(),
            };
            Ok(check(&vectors, &outcomes, *explain))
        }
    }
}

fn check(vectors: &[Vector], outcomes: &[Option<Outcome>], explain: usize) -> Status {
    let (mut scores, mut failed) = (BTreeMap::<&str, [usize; 2]>::new(), 0);
    for (vector, outcome) in vectors.iter().zip(outcomes) {
        let why = match vector.expected().zip(outcome.as_ref()) {
            Some((expected, actual)) => {
                vector.compare(expected, actual).map(|mismatch| mismatch.to_string())
            }
            None => Some(format!("{}: there is no result for it\n", vector.name())),
        };
        let [passed, all] = scores.entry(vector.group()).or_default();
        (*passed, *all) = (*passed + usize::from(why.is_none()), *all + 1);
        if let Some(why) = why {
            failed += 1;
            say!(
                "{}",
                if failed <= explain { &why } else { why.lines().next().unwrap_or_default() }
            );
        }
    }
    for (group, [passed, all]) in scores {
        say!("{group:<14} {passed:>4} of {all}");
    }
    let given = || outcomes.iter().flatten();
    let unjudged = [
        ("`bus`", given().filter(|outcome| outcome.bus.is_none()).count()),
        ("`busy`", given().filter(|outcome| outcome.busy.is_none()).count()),
        ("`irq`", given().filter(|outcome| outcome.irq.is_none()).count()),
    ];
    for (what, count) in unjudged.into_iter().filter(|(_, count)| *count > 0) {
        say!("not judged: {count} results give no {what}");
    }
    say!("{} passed, {failed} failed", vectors.len() - failed);
    Status::failed_if(failed > 0)
}
