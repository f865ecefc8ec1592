//! Measures a whole command. Linux counts a parent's memory in its child's peak, so the command is
//! started from a fresh copy of this program, which holds next to none.

use std::{
    ffi::{OsStr, OsString},
    process::{Command, Stdio},
    time::Instant,
};

use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    program: OsString,
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

/// What a command cost. Only Linux gives the last two.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub cpu_seconds: Option<f64>,
    pub peak_megabytes: Option<f64>,
}

pub fn measure(command: &[&OsStr]) -> Result<Cost> {
    let output = Command::new(std::env::current_exe()?).args(["measure", "--"]).args(command).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn run(args: &Args) -> Result<()> {
    let start = Instant::now();
    let status = Command::new(&args.program).args(&args.arguments).stdout(Stdio::null()).status();
    let seconds = start.elapsed().as_secs_f64();
    let status = status.map_err(|error| format!("{}: {error}", args.program.display()))?;
    if !status.success() {
        return Err(format!("{}: {status}", args.program.display()).into());
    }
    let (cpu_seconds, peak_megabytes) = usage_of_children().unzip();
    println!("{}", serde_json::to_string(&Cost { seconds, cpu_seconds, peak_megabytes })?);
    Ok(())
}

#[cfg(target_os = "linux")]
fn usage_of_children() -> Option<(f64, f64)> {
    let mut usage = std::mem::MaybeUninit::uninit();
    // SAFETY: the pointer is valid for writing, and a call that succeeds has filled the struct.
    let usage =
        unsafe { (libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()) == 0).then(|| usage.assume_init()) }?;
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
    Some((seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss as f64 * 1024e-6))
}

#[cfg(not(target_os = "linux"))]
fn usage_of_children() -> Option<(f64, f64)> {
    None
}
