//! The reports, on shapes simple enough for the right numbers to be known.

mod figure;
mod mesh;
mod poses;
mod rig;

use sinew_check::{Fault, Finding};

fn faults(findings: &[Finding]) -> Vec<(Fault, usize)> {
    findings.iter().map(|finding| (finding.fault, finding.count)).collect()
}
