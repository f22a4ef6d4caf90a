//! On Windows nothing is watched, so Ctrl-C can leave a temporary file.

pub fn prepare() {}

pub(super) fn defer() {}

pub(super) fn is_deferred() -> bool {
    false
}

pub(super) fn resume() {}
