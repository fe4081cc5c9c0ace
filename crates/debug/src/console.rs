//! The commands that run a program, forward or back, until something happens.

use std::ops::Range;

use blitbob_analysis::{LastWrite, Origin};
use blitbob_harness::limits::MAX_FRAMES;
use blitbob_harness::{Address, Breaks, Halt, Session};
use blitbob_report::listing;

use crate::{Error, Result, count, first_word, views};

const HELP: &str = "\
until PLACE              run until the 68000 reaches a symbol, an address or FILE:LINE
write VARIABLE           run until it is written, as in `write score.word` or `write $DFF058.word`
change VARIABLE          run until its value changes
frame N                  go to the start of that frame, forward or back
run                      run to the last frame, the exit or a crash
step [COUNT]             run one instruction, or so many
back [COUNT]             undo one instruction, or so many
back until|write|change  as above, but to the latest time before now
follow VARIABLE          from now on, print each change of it and who makes that
";

const MOST_STEPS: u64 = 1_000_000;

/// How a command has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It has done what it was told.
    Done,
    /// What it waited for has not come.
    Missed,
}

#[derive(Clone, Debug)]
struct Variable {
    name: String,
    bytes: Range<Address>,
    value: Option<u32>,
}

#[derive(Clone, Debug)]
enum Goal {
    Place(Address),
    Write(Variable),
    Change(Variable),
    Frame(u64),
    End,
}

/// A session that is steered by lines of text.
#[derive(Debug)]
pub struct Console<'a> {
    session: Session<'a>,
    /// No command runs further, unless it names a later frame.
    last_frame: u64,
    followed: Vec<Variable>,
}

impl Variable {
    /// Reads a place with `.byte`, `.word` or `.long` after it. With none, it is a word.
    fn parse(session: &Session, verb: &str, text: &str) -> Result<Self> {
        let sizes = [(".byte", 1), (".b", 1), (".word", 2), (".w", 2), (".long", 4), (".l", 4)];
        let given =
            sizes.iter().find_map(|&(ending, bytes)| Some((text.strip_suffix(ending)?, bytes)));
        let (name, bytes) = given.unwrap_or((text, 2));
        if name.is_empty() {
            return Err(Error::NoPlace(verb.into()));
        }
        let start = session.address(name)?.on_bus();
        let mut variable = Self { name: name.into(), bytes: start..start + bytes, value: None };
        variable.value = variable.read(session);
        Ok(variable)
    }

    fn read(&self, session: &Session) -> Option<u32> {
        session
            .machine()
            .amiga()
            .peek()
            .number(self.bytes.start, (self.bytes.end.0 - self.bytes.start.0) as usize)
    }

    fn spell(&self, value: Option<u32>) -> String {
        let bits = 8 * (self.bytes.end.0 - self.bytes.start.0);
        let signed = |value: u32| (value << (32 - bits)) as i32 >> (32 - bits);
        value.map_or("?".into(), |value| {
            format!("{} (${value:0digits$X})", signed(value), digits = bits as usize / 4)
        })
    }

    /// Takes its new value, and says what has happened to it.
    fn update(&mut self, session: &Session, write: Option<LastWrite>) -> String {
        let new = self.read(session);
        let old = std::mem::replace(&mut self.value, new);
        let writer = match write {
            Some(write) if write.origin != Origin::Host => {
                format!(", by {}", session.machine().shot().names.writer(write))
            }
            _ => String::new(),
        };
        let what = match (old, new) {
            (_, None) => "is written".into(),
            _ if old == new => format!("is written as it was, {}", self.spell(new)),
            _ => format!("goes from {} to {}", self.spell(old), self.spell(new)),
        };
        format!("frame {}: `{}` {what}{writer}\n", session.frame(), self.name)
    }
}

impl<'a> Console<'a> {
    /// Commands give up after the frame `last_frame`.
    pub fn new(session: Session<'a>, last_frame: u64) -> Self {
        Self { session, last_frame, followed: Vec::new() }
    }

    /// Carries out a command, and gives what it has to say to `print`.
    pub fn obey(&mut self, command: &str, print: &mut dyn FnMut(&str)) -> Result<Outcome> {
        let (verb, rest) = first_word(command);
        let halt = match (verb.to_lowercase().as_str(), first_word(rest)) {
            ("", _) => return Ok(Outcome::Done),
            ("help", _) => {
                print(&format!("{HELP}{}", views::HELP));
                return Ok(Outcome::Done);
            }
            ("follow", _) => {
                let variable = Variable::parse(&self.session, verb, rest)?;
                print(&format!(
                    "frame {}: `{}` is {}\n",
                    self.session.frame(),
                    variable.name,
                    variable.spell(variable.value)
                ));
                self.followed.push(variable);
                return Ok(Outcome::Done);
            }
            ("step", _) => self.repeat(rest, |session| session.step(&Breaks::default()))?,
            ("back", (kind @ ("until" | "write" | "change"), rest)) => {
                let goal = self.goal(kind, rest)?;
                self.go_back(&goal, print)
            }
            ("back", _) => self.repeat(rest, |session| session.step_back(&Breaks::default()))?,
            (kind @ ("until" | "write" | "change" | "frame" | "run"), _) => {
                let goal = self.goal(kind, rest)?;
                self.go_forward(goal, print)
            }
            _ => {
                print(&views::show(&self.session, command)?);
                return Ok(Outcome::Done);
            }
        };
        for variable in &mut self.followed {
            variable.value = variable.read(&self.session);
        }
        print(&self.tell_of(&halt));
        let has_arrived = matches!(halt, Halt::Done | Halt::Breakpoint | Halt::Write(..));
        let has_run_through = verb.eq_ignore_ascii_case("run") && !matches!(halt, Halt::Crashed(_));
        Ok(if has_arrived || has_run_through { Outcome::Done } else { Outcome::Missed })
    }

    fn goal(&self, kind: &str, text: &str) -> Result<Goal> {
        Ok(match kind {
            "frame" => Goal::Frame(count(text, 0, MAX_FRAMES)?),
            "run" => Goal::End,
            _ if !self.session.can_stop() => return Err(Error::CannotStop),
            "until" if text.is_empty() => return Err(Error::NoPlace(kind.into())),
            "until" => Goal::Place(self.session.address(text)?),
            "write" => Goal::Write(Variable::parse(&self.session, kind, text)?),
            _ => Goal::Change(Variable::parse(&self.session, kind, text)?),
        })
    }

    fn repeat(&mut self, times: &str, step: impl Fn(&mut Session) -> Halt) -> Result<Halt> {
        if !self.session.can_stop() {
            return Err(Error::CannotStop);
        }
        let mut halts = (0..count(times, 1, MOST_STEPS)?).map(|_| step(&mut self.session));
        Ok(halts.find(|halt| !matches!(halt, Halt::Done)).unwrap_or(Halt::Done))
    }

    fn go_forward(&mut self, mut goal: Goal, print: &mut dyn FnMut(&str)) -> Halt {
        let mut breaks = goal.breaks();
        breaks.watches.extend(self.followed.iter().map(|it| it.bytes.clone()));
        let end = match goal {
            Goal::Frame(frame) if frame <= self.session.frame() => {
                self.session.go_back_to_frame(frame);
                return Halt::Done;
            }
            Goal::Frame(frame) => frame,
            _ => self.last_frame + 1,
        };
        while self.session.frame() < end {
            let halt = self.session.run(&breaks);
            print(&self.session.take_output());
            let session = &self.session;
            let write =
                if let Halt::Write(byte, write) = halt { Some((byte, write)) } else { None };
            let has_changed = |it: &Variable| it.read(session) != it.value;
            for variable in self.followed.iter_mut().filter(|it| has_changed(it)) {
                print(&variable.update(session, write.map(|it| it.1)));
            }
            let is_met = match (&goal, write) {
                (Goal::Write(variable), Some((byte, _))) => {
                    variable.bytes.contains(&byte) || has_changed(variable)
                }
                (Goal::Change(variable), _) => has_changed(variable),
                _ => false,
            };
            match (&mut goal, halt) {
                (Goal::Write(variable) | Goal::Change(variable), halt) if is_met => {
                    print(&variable.update(session, write.map(|it| it.1)));
                    return halt;
                }
                (&mut Goal::Place(place), Halt::Write(..)) if place == session.pc() => {
                    return Halt::Breakpoint;
                }
                (_, Halt::Paused | Halt::Write(..)) => {}
                (_, halt) => return halt,
            }
        }
        if matches!(goal, Goal::Frame(_)) { Halt::Done } else { Halt::Paused }
    }

    fn go_back(&mut self, goal: &Goal, print: &mut dyn FnMut(&str)) -> Halt {
        let breaks = goal.breaks();
        let halt = match goal {
            Goal::Change(_) => self.session.run_back_to_change(&breaks),
            _ => self.session.run_back(&breaks),
        };
        if let (Goal::Write(variable) | Goal::Change(variable), &Halt::Write(_, write)) =
            (goal, &halt)
        {
            let writer = self.session.machine().shot().names.writer(write);
            let (now, later) =
                (variable.spell(variable.read(&self.session)), variable.spell(variable.value));
            print(&format!(
                "`{}` is {now}, and is about to be made {later} by {writer}\n",
                variable.name
            ));
        }
        halt
    }

    fn tell_of(&self, halt: &Halt) -> String {
        let (session, machine) = (&self.session, self.session.machine());
        let (names, pc) = (machine.shot().names, session.pc());
        let lead = match halt {
            Halt::Exited(result) => {
                return format!("the program has exited with result {result}\n");
            }
            Halt::Crashed(error) => {
                return format!(
                    "the next instruction fails: {error}\n{}\n",
                    session.how_it_came_here().unwrap_or_default()
                );
            }
            Halt::Paused => format!("frame {} was the last; ", self.last_frame),
            Halt::Beginning => "nothing is earlier; ".into(),
            _ => String::new(),
        };
        let when =
            format!("{lead}stopped in frame {}, {}", session.frame(), machine.chips().position());
        if machine.cpu().is_none() {
            return when + "\n";
        }
        format!(
            "{when}, at {}\n{}",
            names.place(pc),
            listing::code(machine.amiga().peek(), names, pc, 1, Some(pc))
        )
    }
}

impl Goal {
    fn breaks(&self) -> Breaks {
        match self {
            &Self::Place(address) => Breaks { breakpoints: vec![address], ..Breaks::default() },
            Self::Write(variable) | Self::Change(variable) => {
                Breaks { watches: vec![variable.bytes.clone()], ..Breaks::default() }
            }
            Self::Frame(_) | Self::End => Breaks::default(),
        }
    }
}
