//! On other systems one thread writes a file, in order.

use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::host::streams::Region;

#[derive(Debug)]
pub enum Regions {}

impl Regions {
    pub fn of(_: &File) -> Option<Arc<Self>> {
        None
    }

    pub fn reserve(&self, _: usize) -> io::Result<Region> {
        match *self {}
    }

    pub fn trim(&self) -> io::Result<()> {
        match *self {}
    }
}
