//! What DOMjudge needs beyond the legacy Kattis format.

use super::archive::{Archive, Sizes};
use super::draft::Draft;
use super::statement;
use crate::host::Outcome;
use crate::host::text::{printable, size};
use crate::judge::package::DOMJUDGE_SETTINGS;

/// PHP's settings in DOMjudge's own `domjudge-fpm.conf`.
const LARGEST_UPLOAD: u64 = 256 << 20;
const IMPORT_MEMORY: u64 = 512 << 20;

pub fn describe(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    let settings = format!("name={}\ntimelimit={}\n", printable(package.contents.game.title), package.seconds());
    archive.add(DOMJUDGE_SETTINGS, settings)?;
    archive.add("problem.html", statement::html(package))
}

/// Says which settings to raise, if the defaults cannot import the zip.
pub fn warning(Sizes { text_bytes, zip_bytes }: Sizes) -> Option<String> {
    let mut raise = Vec::new();
    if zip_bytes > LARGEST_UPLOAD {
        raise.push(format!("upload_max_filesize and post_max_size (256M) above the zip's {}", size(zip_bytes)));
    }
    // The import holds every test in memory, and needs some for itself.
    if text_bytes > IMPORT_MEMORY / 8 * 7 {
        raise.push(format!("memory_limit (512M) well above the tests' {}", size(text_bytes)));
    }
    (!raise.is_empty()).then(|| {
        format!(
            "this package is too large for DOMjudge's default settings: in domjudge-fpm.conf, raise {}. \
             See that the web server's limit on a request, and MySQL's max_allowed_packet, are high enough too",
            raise.join(", and ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::{Sizes, warning};

    #[test]
    fn each_setting_is_named_only_when_it_is_in_the_way() {
        let named = |text_bytes: u64, zip_bytes: u64| {
            let warning = warning(Sizes { text_bytes, zip_bytes })?;
            Some(["upload_max_filesize and post_max_size", "memory_limit"].map(|name| warning.contains(name)))
        };
        assert_eq!(named(330_000_000, 120_000_000), None);
        assert_eq!(named(400_000_000, 270_000_000), Some([true, false]));
        assert_eq!(named(530_000_000, 200_000_000), Some([false, true]));
        assert_eq!(named(3_000_000_000, 1_100_000_000), Some([true, true]));
    }
}
