//! Classes and chains of loops give the same results on the device as their source does when the host's compiler takes it.

// Every buffer and container has as many elements as the method reaches.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod chains;
mod host;
mod images;
mod lists;
mod n_body;
mod random;
mod support;
mod tour;

mod classes {
    include!(concat!(env!("OUT_DIR"), "/classes.rs"));
}
