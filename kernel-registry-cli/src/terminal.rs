//! Standard error: messages, in colour where that is wanted, and a line of progress on a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use clap::builder::styling::{AnsiColor, Style};

/// Prints rendered warnings or errors. A standard error that is closed is no fault.
pub fn report(messages: &str) {
    // To strip escapes is slow, and a tree can have thousands of lines of warnings.
    if anstream::AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never && !messages.contains('\x1b') {
        let _ = io::stderr().write_all(messages.as_bytes());
        return;
    }
    let mut stderr = anstream::stderr().lock();
    for line in messages.lines() {
        let color = match line.split([':', '[']).next() {
            Some("error") => AnsiColor::Red,
            Some("warning") => AnsiColor::Yellow,
            _ => {
                let _ = writeln!(stderr, "{line}");
                continue;
            }
        };
        let (level, message) = line.split_at(line.find(':').unwrap_or(line.len()));
        let (colored, bold) = (color.on_default().bold(), Style::new().bold());
        let _ = writeln!(stderr, "{colored}{level}{colored:#}{bold}{message}{bold:#}");
    }
}

/// Does the work. If that takes long enough to notice, a terminal shows the time until it is done.
pub fn with_progress<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let ((working, done), start) = (mpsc::channel::<()>(), Instant::now());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut line = String::new();
            while done.recv_timeout(Duration::from_millis(300)) == Err(RecvTimeoutError::Timeout) {
                line = format!("{activity}... {:.1} s", start.elapsed().as_secs_f32());
                let _ = write!(io::stderr(), "\r{line}");
            }
            if !line.is_empty() {
                let _ = write!(io::stderr(), "\r{}\r", " ".repeat(line.len()));
            }
        });
        let _until_done = working;
        work()
    })
}
