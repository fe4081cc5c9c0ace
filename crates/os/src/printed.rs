//! What a program prints, between two looks at it.

/// Text with no control characters but line feeds and tabs, of which the end is kept.
#[derive(Clone, Debug, Default)]
pub struct Printed {
    text: String,
    /// How many bytes came before it.
    lost: usize,
}

impl Printed {
    /// At least so many bytes are kept.
    pub const KEPT: usize = 1 << 20;

    /// Adds text, without what would steer a terminal.
    pub fn extend(&mut self, text: impl Iterator<Item = char>) {
        self.text.extend(text.filter(|it| !it.is_control() || matches!(it, '\n' | '\t')));
        if self.text.len() > 2 * Self::KEPT {
            let lost = self.text.floor_char_boundary(self.text.len() - Self::KEPT);
            self.text.drain(..lost);
            self.lost += lost;
        }
    }

    /// All that is kept.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many bytes have been printed, kept or not.
    pub fn end(&self) -> usize {
        self.lost + self.text.len()
    }

    /// What has been printed since that was `start`, with a note of any that is lost.
    pub fn since(&self, start: usize) -> String {
        match start.checked_sub(self.lost) {
            Some(kept) => self.text[kept..].into(),
            None => format!("[{} bytes are left out]\n{}", self.lost - start, self.text),
        }
    }
}
