//! Kattis's `space_change_sensitive`: whether two texts have the same whitespace between their words.

use std::fs::File;
use std::io::{self, BufReader, Read};

use super::result::TestFiles;
use crate::engine::scan::token::is_blank;
use crate::host::{Failure, Outcome};
use crate::judge::inputs::InputFile;

/// The whitespace of `file`, with a 0 in place of each word.
fn outline(file: &InputFile) -> Outcome<impl Iterator<Item = Outcome<u8>>> {
    let failed = |error: io::Error| Failure::reading(file.name(), error);
    let bytes = BufReader::new(File::open(file.on_disk().expect("it was made plain")).map_err(failed)?).bytes();
    let mut was_blank = true;
    Ok(bytes.filter_map(move |byte| match byte {
        Ok(byte) if is_blank(byte) => {
            was_blank = true;
            Some(Ok(byte))
        }
        Ok(_) => std::mem::take(&mut was_blank).then_some(Ok(0)),
        Err(error) => Some(Err(failed(error))),
    }))
}

/// The line of the output on which the whitespace first differs from the answer's.
pub fn first_difference(files: &TestFiles) -> Outcome<Option<u64>> {
    let answer = files.answer.as_ref().expect("there is an answer");
    let mut found = outline(&files.output)?;
    let mut expected = outline(answer)?;
    let mut line = 1;
    loop {
        match (found.next().transpose()?, expected.next().transpose()?) {
            (None, None) => return Ok(None),
            (found, expected) if found != expected => return Ok(Some(line)),
            (found, _) => line += u64::from(found == Some(b'\n')),
        }
    }
}
