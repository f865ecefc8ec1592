//! What a folder job says about its work. Later releases may add fields, but do not change these.

use std::{cmp::Ordering, path::Path};

use serde::{Deserialize, Serialize};
use sinew_core::{Axis, BodyPlan, Error, Result};

use super::{slashed, walk::Model};
use crate::{
    Method,
    files::{about, read_bytes},
};

const VERSION: u32 = 1;
const MOST_REPORT_BYTES: u64 = 1 << 30;

/// What became of every model in a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FolderReport {
    /// The version of the serialised form.
    pub version: u32,
    /// The release that wrote it.
    pub sinew: String,
    /// How many models have each status.
    pub counts: FolderCounts,
    /// The parts of the folder that were not searched, one line each.
    pub warnings: Vec<String>,
    /// Failures, then rigs from the most [concern](FolderRig::concern) to the least, then models that had a rig.
    pub files: Vec<FolderEntry>,
}

/// A count for each [`FolderStatus`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct FolderCounts {
    pub rigged: usize,
    pub up_to_date: usize,
    pub already_rigged: usize,
    pub failed: usize,
}

/// What became of one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FolderStatus {
    /// This run wrote its outputs.
    Rigged,
    /// An earlier run did, and nothing has changed.
    UpToDate,
    /// It came with a rig, and the job did not say to replace or keep that.
    AlreadyRigged,
    /// It could not be rigged. An earlier run's outputs stay.
    Failed,
}

/// One model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FolderEntry {
    /// Its path within the input folder, with forward slashes.
    pub input: String,
    /// What became of it.
    pub status: FolderStatus,
    /// Why it has no rig, in one line.
    pub error: Option<String>,
    /// What was written, within the output folder. The rigged model comes first.
    pub outputs: Vec<String>,
    /// Its rig.
    pub rig: Option<FolderRig>,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
}

/// A rig in brief. Fields with the names of those in [`crate::Report`] mean the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct FolderRig {
    /// How much it needs a look, from 0. It orders one report, and later releases may reckon it otherwise.
    pub concern: f32,
    pub method: Method,
    pub plan: BodyPlan,
    pub confidence: f32,
    pub up: Axis,
    pub forward: Axis,
    pub humanoid: bool,
    pub vertices: usize,
    pub triangles: usize,
    /// How many joints it has.
    pub joints: usize,
    /// The errors and warnings that `sinew check` gives for the rig that was written.
    pub findings: Vec<FolderFinding>,
}

/// A [`crate::checks::Finding`], as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct FolderFinding {
    pub fault: String,
    pub severity: String,
    pub message: String,
    pub advice: String,
}

impl FolderReport {
    pub(super) fn new(files: Vec<FolderEntry>, warnings: Vec<String>) -> Self {
        let count = |status| files.iter().filter(|file| file.status == status).count();
        let counts = FolderCounts {
            rigged: count(FolderStatus::Rigged),
            up_to_date: count(FolderStatus::UpToDate),
            already_rigged: count(FolderStatus::AlreadyRigged),
            failed: count(FolderStatus::Failed),
        };
        Self { version: VERSION, sinew: env!("CARGO_PKG_VERSION").into(), counts, warnings, files }
    }

    /// Reads the report that this release or an earlier one wrote.
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let invalid = |cause| Error::InvalidInput(format!("it is not a folder's report: {cause}"));
        let parse = |bytes: Vec<u8>| match serde_json::from_slice::<Header>(&bytes).map_err(invalid)?.version {
            ..=VERSION => serde_json::from_slice(&bytes).map_err(invalid),
            newer => Err(Error::Unsupported(format!("its version is {newer}, which needs a later release"))),
        };
        read_bytes(path, "a report", MOST_REPORT_BYTES).and_then(parse).map_err(about(path))
    }
}

impl FolderEntry {
    pub(super) fn refused(model: &Model, error: &Error) -> Self {
        let status =
            if matches!(error, Error::AlreadyRigged(_)) { FolderStatus::AlreadyRigged } else { FolderStatus::Failed };
        let (message, name) = (error.to_string(), format!("{}: ", model.path.display()));
        let error = Some(message.strip_prefix(&name).unwrap_or(&message).to_owned());
        Self { input: slashed(&model.name), status, error, outputs: Vec::new(), rig: None, warnings: Vec::new() }
    }
}

pub(super) fn worst_first(a: &FolderEntry, b: &FolderEntry) -> Ordering {
    let concern = |entry: &FolderEntry| match &entry.rig {
        Some(rig) => rig.concern,
        None if entry.status == FolderStatus::Failed => f32::INFINITY,
        None => f32::NEG_INFINITY,
    };
    concern(b).total_cmp(&concern(a)).then_with(|| a.input.cmp(&b.input))
}
