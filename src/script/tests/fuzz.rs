//! What the `script` target in `fuzz` does with an input.

use crate::engine::{Engine, Input, Tuning};
use crate::script::Script;

/// A script, and after a NUL a test. No script may crash or hang, and the size of a chunk changes no verdict.
pub fn script(data: &[u8]) {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let Ok(script) = Script::new("a.ctd", parts.next().unwrap_or_default()) else { return };
    script.cutter().ok();
    let Some(text) = parts.next() else { return };
    let [whole, in_pieces] = [Tuning::default().chunk, 7].map(|chunk| {
        let mut engine = Engine::new().with_threads(1).with_tuning(Tuning { chunk, ..Tuning::default() });
        script.validate(&mut engine, Input::bytes(text)).map(|summary| summary.variables).ok()
    });
    assert_eq!(format!("{whole:?}"), format!("{in_pieces:?}"));
}
