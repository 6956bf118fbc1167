//! Making runs into one folder take turns. `File::lock` would need Rust 1.89.

use std::fs::File;
use std::path::Path;

/// Waits until no other thread or process has the folder, and keeps them out until the result is dropped.
///
/// The system releases the lock, so a run that is killed blocks no other. Where there are no locks the run goes on
/// without one, as Cargo does.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn folder(path: &Path) -> Option<File> {
    use std::io::{Error, ErrorKind};
    use std::os::fd::AsRawFd;

    let file = File::open(path).ok()?;
    // SAFETY: `flock` takes no memory, and the descriptor is open for as long as `file` lives.
    while unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) } != 0 {
        if Error::last_os_error().kind() != ErrorKind::Interrupted {
            return None;
        }
    }
    Some(file)
}

/// Windows locks no folders, but lets a file be open only once.
#[cfg(windows)]
pub fn folder(path: &Path) -> Option<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const ERROR_SHARING_VIOLATION: i32 = 32;
    loop {
        match File::options().append(true).create(true).share_mode(0).open(path.join(".kernel-registry.lock")) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            outcome => return outcome.ok(),
        }
    }
}

#[cfg(not(any(unix, windows)))]
pub fn folder(_: &Path) -> Option<File> {
    None
}
