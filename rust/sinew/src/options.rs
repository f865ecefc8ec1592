use sinew_core::{Axis, BodyPlan, Error, MAX_INFLUENCES, Result, Skeleton, Skin};
use sinew_rig::{Convention, Edits};

use crate::Method;

/// What every engine can skin with.
const DEFAULT_INFLUENCES: usize = 4;

/// How to rig a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigOptions {
    /// How the skeleton is found.
    pub method: Method,
    /// The body plan, if it should not be detected.
    pub plan: Option<BodyPlan>,
    /// Which way is up, if that should not be detected.
    pub up: Option<Axis>,
    /// Which way the character faces, if that should not be detected.
    pub forward: Option<Axis>,
    /// The names, hierarchy and bone axes.
    pub names: Convention,
    /// Whether arms and legs get twist bones. With a studio's `skeleton`, whether its own get weight.
    pub twist: bool,
    /// Whether hair, capes, skirts, jaws, eyes and shoulder plates get joints. On by default.
    pub attachments: bool,
    /// The most joints, counting the root.
    pub max_bones: Option<usize>,
    /// The most joints that move one vertex, from 1 to 8. By default 4.
    pub influences: usize,
    /// The user's corrections.
    pub edits: Edits,
    /// The studio's own skeleton, to be fitted with its names, parents and order unchanged.
    pub skeleton: Option<Skeleton>,
    /// Names that new joints must not take.
    pub reserved_names: Vec<String>,
    /// The rig being replaced. Locked regions keep its weights.
    pub previous: Option<(Skeleton, Skin)>,
}

impl Default for RigOptions {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            plan: None,
            up: None,
            forward: None,
            names: Convention::default(),
            twist: false,
            attachments: true,
            max_bones: None,
            influences: DEFAULT_INFLUENCES,
            edits: Edits::default(),
            skeleton: None,
            reserved_names: Vec::new(),
            previous: None,
        }
    }
}

impl RigOptions {
    /// Checks everything that can be checked without the mesh.
    pub fn validate(&self) -> Result<()> {
        validate_influences(self.influences)?;
        if let Some((up, forward)) = self.up.zip(self.forward).filter(|(a, b)| a.vector().dot(b.vector()) != 0.0) {
            return Err(Error::InvalidArgument(format!("up ({up}) and forward ({forward}) must be different axes")));
        }
        self.skeleton
            .iter()
            .chain(self.previous.iter().map(|(skeleton, _)| skeleton))
            .try_for_each(Skeleton::validate)?;
        self.edits.validate()
    }
}

/// How to weight a mesh to a skeleton that is already there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkinOptions {
    /// The most joints that move one vertex, from 1 to 8. By default 4.
    pub influences: usize,
    /// The user's corrections. Only their regions apply, since the skeleton does not change.
    pub edits: Edits,
    /// The weights being replaced. Locked regions keep them.
    pub previous: Option<Skin>,
}

impl Default for SkinOptions {
    fn default() -> Self {
        Self { influences: DEFAULT_INFLUENCES, edits: Edits::default(), previous: None }
    }
}

impl SkinOptions {
    /// Checks everything that can be checked without the mesh.
    pub fn validate(&self) -> Result<()> {
        validate_influences(self.influences)?;
        self.edits.validate()
    }
}

fn validate_influences(influences: usize) -> Result<()> {
    if (1..=MAX_INFLUENCES).contains(&influences) {
        return Ok(());
    }
    Err(Error::InvalidArgument(format!("influences is {influences}, but must be from 1 to {MAX_INFLUENCES}")))
}
