//! On Windows nothing is watched, so Ctrl-C can leave a temporary file.

pub fn watch() -> std::io::Result<()> {
    Ok(())
}

pub fn exit_now(code: u8) -> ! {
    std::process::exit(code.into())
}
