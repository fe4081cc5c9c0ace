//! The lines of a startup-sequence, and the small commands of Workbench that are built in.
//!
//! Those of Workbench 1.3 are written in BCPL, and could not run without the ROM's library for that.

use blitbob_program::Executable;

use crate::call::Call;
use crate::layout::{CLI, LAST_RESULT, PROCESS, SCRIPT_SKIPS, cli, process};
use crate::shell::{latin, start_command};
use crate::{Error, Result, dos, folders};

/// Commands that only tune a real system or tell of it, whether or not the disk has them.
const PASSED_OVER: &str = "add21k add36k add44k addbuffers alias avail binddrivers border cls conclip cpu date \
    dir diskchange endif fastmemfirst ff info iprefs lab list loadwb mount nofastmem path prompt protect \
    resident set setclock setenv setfont setkeyboard setmap setpatch stack uaequit unalias unset unsetenv \
    version wait";

/// What a line has led to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Line {
    Done,
    /// A program runs.
    Started,
    /// The script is over.
    Ended,
}

/// A word, and whether it was in quotes.
struct Word {
    text: String,
    is_quoted: bool,
}

/// A line without its comment.
fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let comment = line.find(|it| {
        is_quoted ^= it == '"';
        it == ';' && !is_quoted
    });
    line[..comment.unwrap_or(line.len())].trim()
}

/// The first word of a line, and the rest. In quotes, a star escapes.
fn first_word(line: &str) -> (Word, &str) {
    let line = line.trim();
    let Some(quoted) = line.strip_prefix('"') else {
        let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        return (Word { text: word.into(), is_quoted: false }, rest.trim());
    };
    let (mut text, mut characters) = (String::new(), quoted.chars());
    while let Some(character) = characters.next().filter(|&it| it != '"') {
        text.extend(match character {
            '*' => characters.next().map(|it| match it {
                'n' | 'N' => '\n',
                'e' | 'E' => '\x1B',
                other => other,
            }),
            other => Some(other),
        });
    }
    (Word { text, is_quoted: true }, characters.as_str().trim())
}

/// The arguments without their redirections, and whether the output is one of those.
fn words_of(mut rest: &str) -> (Vec<Word>, bool) {
    let (mut words, mut is_redirected) = (Vec::new(), false);
    while !rest.is_empty() {
        is_redirected |= rest.starts_with('>');
        let target = rest.strip_prefix(">>").or(rest.strip_prefix(['<', '>']));
        let (word, after) = first_word(target.unwrap_or(rest));
        words.extend(target.is_none().then_some(word));
        rest = after;
    }
    (words, is_redirected)
}

/// Takes a keyword out, and says whether it was there.
fn take_keyword(words: &mut Vec<Word>, keyword: &str) -> bool {
    words.extract_if(.., |word| !word.is_quoted && word.text.eq_ignore_ascii_case(keyword)).count()
        > 0
}

/// A program's redirections come straight after its name.
fn without_redirections(mut rest: &str) -> &str {
    while let Some(target) = rest.strip_prefix(['<', '>']) {
        rest = first_word(target).1;
    }
    rest
}

pub(crate) fn run_line(call: &mut Call, line: &str) -> Result<Line> {
    let mut line = without_comment(line);
    call.memory.set_long(CLI + cli::BACKGROUND, 0);
    let (name, rest, command) = loop {
        let (Word { text, .. }, rest) = first_word(line);
        let command = text.rsplit([':', '/']).next().unwrap_or(&text).to_lowercase();
        if !["run", "endrun", "runback"].contains(&command.as_str()) {
            break (text, rest, command);
        }
        line = without_redirections(rest);
        call.memory.set_long(CLI + cli::BACKGROUND, u32::MAX);
    };
    let skips = call.memory.long(SCRIPT_SKIPS);
    let skips = match command.as_str() {
        "if" if skips == 0 => (!holds(call, words_of(rest).0)?).into(),
        "if" => skips.saturating_add(1),
        "else" if skips <= 1 => 1 - skips,
        "endif" => skips.saturating_sub(1),
        _ if skips > 0 || name.is_empty() || PASSED_OVER.split(' ').any(|it| it == command) => {
            skips
        }
        "endcli" | "endshell" | "quit" => return Ok(Line::Ended),
        _ if run_built_in(call, &command, rest)? => skips,
        _ => return run_program(call, &name, without_redirections(rest)),
    };
    call.memory.set_long(SCRIPT_SKIPS, skips);
    Ok(Line::Done)
}

/// The condition of an `if`.
fn holds(call: &mut Call, mut words: Vec<Word>) -> Result<bool> {
    let is_negated = take_keyword(&mut words, "not");
    let result = call.memory.long(LAST_RESULT) as i32;
    let lower: Vec<_> = words.iter().map(|word| word.text.to_lowercase()).collect();
    let holds = match lower.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["exists", name] => dos::find_node(call, dos::path(call, name))?.is_some(),
        ["warn"] => result >= 5,
        ["error"] => result >= 10,
        ["fail"] => result >= 20,
        [left, "eq", right] => left == right,
        _ => return Err(Error("`if` takes EXISTS, WARN, ERROR, FAIL or EQ here".into())),
    };
    Ok(holds != is_negated)
}

/// Says whether there is such a command.
fn run_built_in(call: &mut Call, command: &str, rest: &str) -> Result<bool> {
    let (mut words, is_redirected) = words_of(rest);
    let has_line_feed = !take_keyword(&mut words, "noline");
    if command == "copy" {
        for keyword in ["to", "from", "all", "quiet", "clone"] {
            take_keyword(&mut words, keyword);
        }
    }
    let word = |n: usize| words.get(n).map_or("", |word| word.text.as_str());
    let [first, second] = [0, 1].map(|n| dos::path(call, word(n)));
    let missing =
        |what: &str| Error(format!("`{command}` finds no {what} `{}`", word(0).escape_debug()));
    match command {
        "echo" | "type" if is_redirected => {}
        "echo" => {
            let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            call.print(&latin(&(text + if has_line_feed { "\n" } else { "" })));
        }
        "type" => match dos::file(call, &first.unwrap_or_default())?.map(<[u8]>::to_vec) {
            Some(text) => call.print(&text),
            None => call.remark(missing("file").0),
        },
        "failat" => word(0)
            .parse()
            .into_iter()
            .for_each(|limit| call.memory.set_long(CLI + cli::FAIL_LEVEL, limit)),
        "cd" => {
            let lock = Some(dos::lock(call, first)?)
                .filter(|&lock| dos::node(call, lock).is_some_and(|it| it.names.is_some()));
            call.memory
                .set_long(PROCESS + process::CURRENT_DIR, lock.ok_or_else(|| missing("folder"))?);
        }
        "assign" => {
            call.os
                .files
                .assigns
                .insert(word(0).trim_end_matches(':').to_lowercase(), second.unwrap_or_default());
        }
        "makedir" => drop(folders::make_folder(call, first)?),
        "delete" => drop(folders::delete(call, first)?),
        "copy" => {
            if !copy(call, first.unwrap_or_default(), second.unwrap_or_default(), 0)? {
                call.remark(missing("file").0);
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Copies a file, or all that is in a folder, which is `depth` below the first. Says whether it could.
fn copy(call: &mut Call, mut from: Vec<String>, mut to: Vec<String>, depth: u8) -> Result<bool> {
    const DEEPEST: u8 = 8;
    from.pop_if(|name| name == "#?");
    let names_in = |call: &mut Call, path: &[String]| -> Result<_> {
        Ok(dos::find_node(call, Some(path.into()))?
            .and_then(|place| call.os.files.node(place)?.names.clone()))
    };
    let Some(names) = names_in(call, &from)? else {
        if names_in(call, &to)?.is_some() {
            to.extend(from.last().cloned());
        }
        return folders::copy(call, Some(from), Some(to));
    };
    if names_in(call, &to)?.is_none() {
        call.os.files.create(to.clone(), true)?;
    }
    for name in names.into_iter().filter(|_| depth < DEEPEST) {
        let [from, to] =
            [&from, &to].map(|folder| [&folder[..], std::slice::from_ref(&name)].concat());
        copy(call, from, to, depth + 1)?;
    }
    Ok(true)
}

/// A BCPL program begins, after its length, by calling through its global vector: `move.l $164(a2),a4`.
fn is_bcpl(program: &Executable) -> bool {
    program.hunks[0].data.as_chunks().0.iter().take(2).any(|long| *long == [0x28, 0x6A, 0x01, 0x64])
}

fn run_program(call: &mut Call, name: &str, arguments: &str) -> Result<Line> {
    for path in [dos::path(call, name), dos::path(call, &format!("c:{name}"))].into_iter().flatten()
    {
        match dos::executable(call, &path)? {
            Some(program) if is_bcpl(&program) => {
                call.remark(format!(
                    "`{}` is a BCPL command, which cannot run here and is passed over",
                    name.escape_debug()
                ));
                return Ok(Line::Done);
            }
            Some(program) => {
                return start_command(call, &path, program, arguments).map(|()| Line::Started);
            }
            None => {}
        }
    }
    Err(Error(format!("the disk has no command `{}`", name.escape_debug())))
}
