//! Runs the program as a user does, and measures it from outside.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

pub struct Measured {
    /// From the start of the process to its end.
    pub seconds: f64,
    /// What `--json` printed, if anything.
    pub report: serde_json::Value,
    /// The highest reading of the gauge, in MB.
    pub peak: Option<u64>,
}

/// Reads a process's memory in MB, where the system tells it.
pub type Gauge = fn(u32) -> Option<u64>;

pub fn main_memory(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kilobytes.parse::<u64>().ok()? >> 10)
}

/// All that is in use on an NVIDIA card, the driver's share included. Asking disturbs the timing.
pub fn card_memory(_: u32) -> Option<u64> {
    let query = ["--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"];
    String::from_utf8_lossy(&Command::new("nvidia-smi").args(query).output().ok()?.stdout).trim().parse().ok()
}

pub fn measure(folder: &Path, words: &str, gauge: Gauge) -> Result<Measured> {
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sixway"));
    command.args(words.split_whitespace()).current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, mut peak) = (command.spawn()?, None);
    while child.try_wait()?.is_none() {
        peak = peak.max(gauge(child.id()));
        std::thread::sleep(Duration::from_millis(3));
    }
    let (seconds, output) = (start.elapsed().as_secs_f64(), child.wait_with_output()?);
    ensure!(output.status.success(), "sixway {words}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Measured { seconds, report: serde_json::from_slice(&output.stdout).unwrap_or_default(), peak })
}
