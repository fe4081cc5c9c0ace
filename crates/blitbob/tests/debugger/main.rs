//! Looking inside a program: `debug`, crashes, `--gdb` and `play`.

#[path = "../common/mod.rs"]
mod common;
mod console;
mod gdb;
#[cfg(feature = "window")]
mod window;

use common::Shell;

impl Shell {
    /// `NAME.toml` runs `crashes.exe` with NAME for its argument.
    fn with_crashes() -> Self {
        let shell = Self::new();
        for name in ["mismatch", "overwrite", "divide", "blit"] {
            let program = format!(
                "program = {{ file = 'fixtures/programs/crashes.exe', arguments = '{name}' }}"
            );
            shell.write(&format!("{name}.toml"), &program);
        }
        shell
    }
}
