//! What a frame's Copper and hardware sprites did, for the report's page.

use blitbob_analysis::SpriteWord;
use serde_json::{Value, json};

use crate::Shot;
use crate::listing::copper_instruction;

const MOST_INSTRUCTIONS: usize = 4096;

/// The instructions that ran, in order. `data.js` describes each field.
pub(super) fn copper(shot: &Shot) -> Value {
    let steps = &shot.record.copper;
    let rows = steps.iter().take(MOST_INSTRUCTIONS).map(|step| {
        let place = shot.names.place(step.address);
        let source =
            place.short_line().or(place.symbol.map(|(name, offset)| format!("{name}+{offset}")));
        json!([step.at, step.address, copper_instruction(step.words), source])
    });
    json!({ "steps": rows.collect::<Vec<_>>(), "count": steps.len() })
}

/// Each time that DMA gave a sprite a place, and then at least one line.
pub(super) fn sprites(shot: &Shot) -> Vec<Value> {
    let mut shown = Vec::new();
    for number in 0..8 {
        let words: Vec<_> =
            shot.record.sprite_words.iter().filter(|it| it.reg.0 / 8 % 8 == number).collect();
        let is_position = |it: &SpriteWord| it.reg.0.is_multiple_of(8);
        for run in words.chunk_by(|_, next| !is_position(next)) {
            let [position, control, data @ ..] = run else { continue };
            if !is_position(position) || data.is_empty() {
                continue;
            }
            shown.push(json!({
                "number": number,
                "place": shot.names.place(position.address).to_string(),
                "x": (position.word & 0xFF) << 1 | control.word & 1,
                "line": position.word >> 8 | (control.word & 4) << 6,
                "attached": control.word & 0x80 != 0 && number % 2 == 1,
                "words": data.iter().map(|it| it.word).collect::<Vec<_>>(),
            }));
        }
    }
    shown
}
