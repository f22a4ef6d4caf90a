//! On Windows nothing is watched, so Ctrl-C can leave a temporary file.

pub fn prepare() {}

pub(super) fn watch() -> std::io::Result<()> {
    Ok(())
}

pub(super) fn defer() {}

pub(super) fn is_deferred() -> bool {
    false
}

pub(super) fn resume() {}

pub fn heed() {}

pub(super) fn exit_now(code: u8) -> ! {
    std::process::exit(code.into())
}
