//! Making runs into one folder take turns. `File::lock` would need Rust 1.89.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Opens or creates a file, once no other thread or process has it open this way. The system releases it when it is
/// closed, so a run that is killed blocks no other.
pub fn open(path: &Path) -> io::Result<File> {
    exclusive(File::options().read(true).write(true).create(true).truncate(false), path)
}

/// On a file system without locks the run goes on without one, as Cargo does.
#[cfg(unix)]
#[allow(unsafe_code)]
fn exclusive(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    let file = options.custom_flags(libc::O_NOFOLLOW).open(path)?;
    // SAFETY: `flock` takes no memory, and the descriptor is open for as long as `file` lives.
    while unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) } != 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    Ok(file)
}

#[cfg(windows)]
fn exclusive(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const ERROR_SHARING_VIOLATION: i32 = 32;
    loop {
        match options.share_mode(0).open(path) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            outcome => return outcome,
        }
    }
}

#[cfg(not(any(unix, windows)))]
fn exclusive(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    options.open(path)
}
