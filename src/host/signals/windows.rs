//! On Windows nothing is watched, so Ctrl-C can leave a temporary file.

pub fn prepare() {}

pub struct Interruption;

impl Interruption {
    pub fn defer() -> Self {
        Self
    }

    pub fn has_come(&self) -> bool {
        false
    }
}
