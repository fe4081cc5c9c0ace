//! What blitbob says of a program is true. The programs are those of `fixtures/verdicts`.

mod blame;
#[path = "../common/mod.rs"]
mod common;
mod endings;
mod files;
mod loads;
mod needs;
mod reports;
mod sources;

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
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

    /// The data that is packed into a report's page.
    fn report(&self, name: &str) -> serde_json::Value {
        let page = fs::read_to_string(self.path(name)).unwrap();
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        let packed = page.split(|c| !is_base64(c)).max_by_key(|run| run.len()).unwrap();
        let data = miniz_oxide::inflate::decompress_to_vec_zlib(&BASE64.decode(packed).unwrap());
        serde_json::from_slice(&data.unwrap()).unwrap()
    }
}
