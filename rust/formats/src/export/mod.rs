//! Turns a finished document into another format.

mod fbx;
mod vrm;

use serde_json::Value;
use sinew_core::{Progress, Result};
pub use vrm::{Avatar, AvatarCollider, AvatarSpring, Stance, Toon, VrmContents, VrmMeta, VrmOptions, VrmVersion};

use crate::{Document, error::one_line, gltf};

/// A file's bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// What a VRM holds.
    pub vrm: Option<VrmContents>,
    /// What the format has no place for, one line each.
    pub warnings: Vec<String>,
}

impl Exported {
    fn new(bytes: Vec<u8>, vrm: Option<VrmContents>, warnings: &[String]) -> Self {
        Self { bytes, vrm, warnings: warnings.iter().map(|warning| one_line(warning)).collect() }
    }
}

impl Document {
    /// The version of VRM that it is, if it is one.
    pub fn vrm_version(&self) -> Option<VrmVersion> {
        VrmVersion::of(&self.gltf.json)
    }

    /// Whether it is a VRM that has its humanoid. [`Self::with_rig`] takes that away, and [`Self::to_vrm`] makes one.
    pub fn has_humanoid(&self) -> bool {
        gltf::vrm::humanoid(&self.gltf.json).next().is_some()
    }

    /// A GLB with nothing of VRM's but the materials, and the metadata in `asset.extras.vrmMeta`.
    pub fn to_glb(&self) -> Result<Exported> {
        let (mut gltf, mut warnings) = (self.gltf.clone(), Vec::new());
        if self.vrm_version().is_some() {
            gltf::vrm::make_plain(&mut gltf);
            warnings
                .push("a plain GLB has no humanoid, expressions, look-at or springs: write a .vrm for those".into());
        }
        Ok(Exported::new(gltf.pack()?, None, &warnings))
    }

    /// A VRM. One that is a VRM already keeps all that it has, and gains only what `avatar` and `options` give.
    #[doc(hidden)]
    pub fn to_vrm(&self, avatar: &Avatar, options: &VrmOptions, progress: &Progress) -> Result<Exported> {
        let mut warnings = Vec::new();
        let gltf = vrm::convert(self, avatar, options, &mut warnings, progress)?;
        Ok(Exported::new(gltf.pack()?, VrmContents::of(&gltf.json), &warnings))
    }

    /// A binary FBX 7.4 in centimetres, with its textures inside it.
    pub fn to_fbx(&self, progress: &Progress) -> Result<Exported> {
        let mut warnings = Vec::new();
        let bytes = fbx::convert(self, &mut warnings, progress)?;
        Ok(Exported::new(bytes, None, &warnings))
    }
}

/// Whether a GLB that Sinew wrote is a VRM without a humanoid. It reads only the JSON.
pub fn is_unfinished_vrm(glb: &[u8]) -> bool {
    let json = glb.get(20..).and_then(|rest| serde_json::Deserializer::from_slice(rest).into_iter::<Value>().next());
    json.and_then(std::result::Result::ok)
        .is_some_and(|root| VrmVersion::of(&root).is_some() && gltf::vrm::humanoid(&root).next().is_none())
}

/// For each node, whether it is marked or has a marked one below it.
fn with_ancestors(tree: &gltf::Tree, is_marked: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut marked: Vec<bool> = (0..tree.parents.len()).map(is_marked).collect();
    for &node in tree.order.iter().rev() {
        tree.parents[node].into_iter().for_each(|parent| marked[parent] |= marked[node]);
    }
    marked
}
