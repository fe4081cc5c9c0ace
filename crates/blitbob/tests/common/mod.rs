//! A shell with the program on its PATH, in a scratch folder that looks like the repository.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        let copy = r#"cp -R "$REPOSITORY/fixtures" .
            mkdir -p crates/blitbob
            cp -R "$REPOSITORY/crates/blitbob/demo" crates/blitbob"#;
        shell.run(0, copy);
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Runs a script that must end with this status, and gives its output and then its errors.
    #[track_caller]
    pub fn run(&self, status: i32, script: &str) -> String {
        let programs = Path::new(env!("CARGO_BIN_EXE_blitbob")).parent().unwrap().to_owned();
        let usual = env::var_os("PATH").unwrap();
        let path = env::join_paths([programs].into_iter().chain(env::split_paths(&usual)));
        let output = Command::new("bash")
            .args(["-euo", "pipefail", "-c", script])
            .current_dir(self.0.path())
            .env("PATH", path.unwrap())
            .env("REPOSITORY", repository())
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "{script}\n{text}");
        text
    }

    /// Runs a script that must end with this status and say all these things.
    #[track_caller]
    #[allow(dead_code, reason = "not every test program needs it")]
    pub fn says(&self, status: i32, script: &str, parts: &[&str]) -> String {
        let text = self.run(status, script);
        for part in parts {
            assert!(text.contains(part), "{script}: {part:?} is not in:\n{text}");
        }
        text
    }
}
