//! Tests in a game's own time. The games are those of `fixtures/passes`.

#[path = "../common/mod.rs"]
mod common;
mod compare;
mod cues;
mod review;
mod steps;

use common::Shell;

const SHAPES: [&str; 7] = ["single", "double", "triple", "halved", "sprite", "title", "served"];

/// The game of the shape `title` waits for a click before its first pass and after its 30th.
fn presses(shape: &str) -> &'static [&'static str] {
    if shape == "title" {
        &["right@5-12", "fire@AskForFire", "fire@GameOver"]
    } else {
        &["right@5-12"]
    }
}

impl Shell {
    /// Makes `g.exe` a build, and `s.toml` its scene in passes, with these keys.
    fn in_steps(build: &str, keys: &str) -> Self {
        let shell = Self::new();
        shell.build(build);
        shell
            .write("s.toml", &format!("program = {{ file = 'g.exe', step = 'MainLoop' }}\n{keys}"));
        shell
    }

    fn build(&self, build: &str) {
        std::fs::copy(self.path(&format!("fixtures/passes/{build}.exe")), self.path("g.exe"))
            .unwrap();
    }
}
