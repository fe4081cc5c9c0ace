//! What blitbob says of a program is true. The programs are those of `fixtures/verdicts`.

mod blame;
#[path = "../common/mod.rs"]
mod common;
mod endings;
mod files;
mod loads;
mod needs;
mod sources;

use std::fs;

use common::Shell;

impl Shell {
    /// Makes `s.toml` the scene of these keys, and `g.exe` its program.
    fn scene(&self, program: &str, keys: &str) {
        self.build(program);
        self.write("s.toml", &format!("program.file = 'g.exe'\n{keys}"));
    }

    fn build(&self, program: &str) {
        let built = self.path(&format!("fixtures/verdicts/{program}.exe"));
        fs::copy(built, self.path("g.exe")).unwrap();
    }

    /// Runs a script that must succeed with no warning and no hint.
    #[track_caller]
    fn is_quiet(&self, script: &str) -> String {
        let text = self.run(0, script);
        assert!(!text.contains("warning") && !text.contains("hint:"), "{script}\n{text}");
        text
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }
}
