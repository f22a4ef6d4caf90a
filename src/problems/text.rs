//! Reading the small text files that describe a problem.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::host::failure::{Failure, Outcome};

/// The file with no byte-order mark, and with line feeds for line ends. `title` is what messages call it.
pub fn read_text(path: &Path, title: &str, most: usize) -> Outcome<Vec<u8>> {
    let (file, mut bytes) = (File::open(path).map_err(|error| Failure::reading(title, error))?, Vec::new());
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file);
    decoded.take(most as u64 + 1).read_to_end(&mut bytes).map_err(|error| Failure::reading(title, error))?;
    if bytes.len() > most {
        return Err(Failure::unable(format!("{title}: it is longer than the limit of {} KiB", most >> 10)));
    }
    let is_crlf = |at: usize| bytes[at..].starts_with(b"\r\n");
    Ok((0..bytes.len())
        .filter(|&at| !is_crlf(at))
        .map(|at| if bytes[at] == b'\r' { b'\n' } else { bytes[at] })
        .collect())
}
