//! Everything that is printed passes through here, so that names from a file cannot control the terminal.

use std::{
    io::{self, IsTerminal, Write},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use sinew::Progress;

/// Quick work shows no bar at all.
const FIRST_FRAME: Duration = Duration::from_millis(300);
const NEXT_FRAME: Duration = Duration::from_millis(80);
const BAR_CELLS: usize = 28;
const STAGE_WIDTH: usize = 38;

/// Spells out control characters, line separators and changes of writing direction as `\uXXXX`.
/// JSON reads that spelling back as the same character.
fn escaped(line: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    line.chars().map(|c| if is_unsafe(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

/// Prints lines on stdout. A reader that has gone, as `head` does, is not an error.
pub fn print<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> io::Result<()> {
    let text: String = lines.into_iter().map(|line| escaped(line.as_ref()) + "\n").collect();
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Prints one line on stderr.
pub fn complain(line: &str) {
    to_stderr(&(escaped(line) + "\n"));
}

fn to_stderr(text: &str) {
    // If stderr is closed, there is nowhere left to say so.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Runs a job, with a progress bar if it is wanted, slow and on a terminal.
pub fn with_progress<T>(wanted: bool, job: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !wanted || !io::stderr().is_terminal() {
        return job(progress);
    }
    thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut drawn = 0;
            let wait = |drawn| if drawn == 0 { FIRST_FRAME } else { NEXT_FRAME };
            while finished.recv_timeout(wait(drawn)) == Err(RecvTimeoutError::Timeout) {
                let line = bar(progress.current());
                to_stderr(&format!("\r{line}"));
                drawn = line.len();
            }
            if drawn > 0 {
                to_stderr(&format!("\r{:drawn$}\r", ""));
            }
        });
        job(progress)
    })
}

/// Plain ASCII of a fixed width, so that each frame covers the last on any terminal.
fn bar((fraction, stage): (f32, &str)) -> String {
    let filled = "=".repeat((fraction * BAR_CELLS as f32) as usize);
    format!("[{filled:BAR_CELLS$}] {:3.0}% {stage:STAGE_WIDTH$.STAGE_WIDTH$}", fraction * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_become_text_and_other_scripts_stay() {
        assert_eq!(escaped("a\x1b[2J\n\u{9b}\u{202e}勇é"), r"a\u001b[2J\u000a\u009b\u202e勇é");
    }

    #[test]
    fn the_bar_fills_and_keeps_its_width() {
        assert!(bar((0.5, "weights")).starts_with("[==============              ]  50% weights "));
        assert_eq!(bar((0.0, "")).len(), bar((1.0, &"long ".repeat(20))).len());
    }
}
