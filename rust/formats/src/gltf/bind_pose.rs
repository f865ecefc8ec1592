//! The pose that a skinned mesh was modelled in.
//!
//! Many exporters leave the joints on a frame of a clip. Rigging that shape would bake the frame into the vertices.
//! glTF does not say where the bind pose stands in the world, so it is put upright where the posed mesh is.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3};
use sinew_core::{Bounds, Result, Skin};

use super::{
    Gltf, Layout,
    json::index,
    layout::primitives,
    source_rig::{Bound, bound_joints},
};

/// Joints that disagree about a vertex by less than this share of the mesh's size hold no pose.
const LEAST_POSE: f64 = 1e-3;
/// A joint scaled by more than this shapes the character or hides a part, and has to stay as it is.
const MOST_SCALE: f64 = 1.15;
/// A bind pose within this share of the mesh's size of the origin was modelled there.
const NEAR_ORIGIN: f64 = 0.25;

/// A skin that the scene shows.
struct Shown {
    joints: Vec<Bound>,
    /// The total weight on each of `joints`.
    loads: Vec<f64>,
    /// The box around its vertices, as stored.
    stored: Bounds,
}

/// Every node's world transform in the bind pose, if the file's joints are in another.
pub(super) fn world(gltf: &Gltf, layout: &Layout, weights: &Skin) -> Result<Option<Vec<DAffine3>>> {
    let mut skins = shown_skins(gltf, layout, weights)?;
    if !skins.iter().any(Shown::is_posed) || skins.iter().any(Shown::is_reshaped) {
        return Ok(None);
    }
    let main = skins.remove(0);
    let Some(space) = main.upright_space() else { return Ok(None) };
    let tree = &layout.tree;
    let mut placed = vec![None; tree.world.len()];
    main.place(space, &mut placed);
    // Each skin stores its vertices in a space of its own, which a joint that it shares reveals.
    while let Some((next, space)) = (0..skins.len()).find_map(|skin| Some((skin, skins[skin].space_among(&placed)?))) {
        skins.remove(next).place(space, &mut placed);
    }
    let (mut world, carriers) = (tree.world.clone(), tree.nearest(|node| placed[node].is_some()));
    for (node, carrier) in carriers.into_iter().enumerate() {
        if let Some((carrier, bound)) = carrier.and_then(|carrier| Some((carrier, placed[carrier]?))) {
            world[node] = bound * tree.world[carrier].inverse() * tree.world[node];
        }
    }
    Ok(world.iter().all(DAffine3::is_finite).then_some(world))
}

/// The skins that move any vertex, largest first.
fn shown_skins(gltf: &Gltf, layout: &Layout, weights: &Skin) -> Result<Vec<Shown>> {
    let mut found = BTreeMap::new();
    for block in layout.blocks.iter().filter(|block| block.skinned) {
        let node = &gltf.list("nodes")[block.node];
        let (loads, stored) =
            found.entry(index(&node["skin"])).or_insert_with(|| (vec![0.0; layout.joints.nodes.len()], Bounds::EMPTY));
        for (joint, weight) in block.rows.clone().flat_map(|row| weights.of(row)) {
            loads[joint] += f64::from(weight);
        }
        let points = gltf.vectors(&primitives(gltf, node)[block.primitives[0]]["attributes"]["POSITION"])?;
        *stored = points.into_iter().fold(*stored, Bounds::including);
    }
    let mut skins = Vec::new();
    for (skin, (loads, stored)) in found {
        let joints = bound_joints(gltf, &layout.tree, &skin.into())?;
        let loads = joints.iter().map(|joint| layout.joints.carrier[joint.node].map_or(0.0, |at| loads[at])).collect();
        skins.push(Shown { joints, loads, stored });
    }
    skins.retain(|skin| skin.load() > 0.0);
    skins.sort_by(|a, b| b.load().total_cmp(&a.load()));
    Ok(skins)
}

fn scale_of(transform: &DAffine3) -> f64 {
    transform.matrix3.determinant().cbrt()
}

impl Shown {
    fn load(&self) -> f64 {
        self.loads.iter().sum()
    }

    fn weighted(&self) -> impl Iterator<Item = &Bound> {
        self.joints.iter().zip(&self.loads).filter(|(_, load)| **load > 0.0).map(|(joint, _)| joint)
    }

    /// The skinning matrix of the joint with the most weight.
    fn heaviest(&self) -> DAffine3 {
        let joints = self.joints.iter().zip(&self.loads);
        joints.max_by(|a, b| a.1.total_cmp(b.1)).map_or(DAffine3::IDENTITY, |(joint, _)| joint.skinning)
    }

    fn agree(&self, a: &DAffine3, b: &DAffine3) -> bool {
        let (scale, centre) = (scale_of(b).abs(), self.stored.centre().as_dvec3());
        let gap = a.transform_point3(centre).distance(b.transform_point3(centre));
        a.matrix3.abs_diff_eq(b.matrix3, LEAST_POSE * scale) && gap < LEAST_POSE * scale * f64::from(self.stored.size())
    }

    fn is_posed(&self) -> bool {
        let heaviest = self.heaviest();
        self.weighted().any(|joint| !self.agree(&joint.skinning, &heaviest))
    }

    fn is_reshaped(&self) -> bool {
        let scale = scale_of(&self.heaviest());
        !self.weighted().all(|joint| joint.has_scale(scale))
    }

    /// The joints whose inverse bind matrices mean something. Exporters give placeholders to some that move nothing.
    fn trusted(&self) -> impl Iterator<Item = &Bound> {
        let scale = scale_of(&self.heaviest());
        let is_real = move |joint: &Bound| joint.has_scale(scale) && !self.agree(&joint.skinning, &DAffine3::IDENTITY);
        let unweighted = self.joints.iter().zip(&self.loads).filter(|(_, load)| **load == 0.0).map(|(joint, _)| joint);
        self.weighted().chain(unweighted.filter(move |joint| is_real(joint)))
    }

    /// From the stored vertices to the world: the quarter turns that are nearest to the joints' mean turn.
    fn upright_space(&self) -> Option<DAffine3> {
        let (centre, heaviest) = (self.stored.centre().as_dvec3(), self.heaviest().matrix3);
        let (mut mean, mut middle) = (DMat3::ZERO, DVec3::ZERO);
        let total = self.load();
        for (joint, load) in self.joints.iter().zip(&self.loads) {
            mean += joint.skinning.matrix3 * (load / total);
            middle += joint.skinning.transform_point3(centre) * (load / total);
        }
        let [x, y, z] = [0, 1, 2].map(|column| {
            let axis = DVec3::AXES[mean.col(column).abs().max_position()];
            axis * axis.dot(mean.col(column)).signum() * heaviest.col(column).length()
        });
        let linear = DMat3::from_cols(x, y, z);
        if linear.determinant() * heaviest.determinant() <= 0.0 {
            return None;
        }
        let scale = linear.determinant().cbrt().abs();
        let offset = middle - linear * centre;
        let is_near = offset.length() < NEAR_ORIGIN * scale * f64::from(self.stored.size());
        let estimate = DAffine3::from_mat3_translation(linear, if is_near { DVec3::ZERO } else { offset });
        // A joint that the pose leaves unturned, such as a root, knows the space exactly.
        let spaces = self.joints.iter().map(|joint| joint.skinning);
        let unturned = spaces.filter(|space| space.matrix3.abs_diff_eq(linear, LEAST_POSE * scale));
        let gap = |space: &DAffine3| space.translation.distance(estimate.translation);
        Some(unturned.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(estimate))
    }

    fn space_among(&self, placed: &[Option<DAffine3>]) -> Option<DAffine3> {
        self.trusted().find_map(|joint| Some(placed[joint.node]? * joint.inverse))
    }

    fn place(&self, space: DAffine3, placed: &mut [Option<DAffine3>]) {
        for joint in self.trusted() {
            placed[joint.node].get_or_insert(space * joint.inverse.inverse());
        }
    }
}

impl Bound {
    fn has_scale(&self, scale: f64) -> bool {
        (MOST_SCALE.recip()..MOST_SCALE).contains(&(scale_of(&self.skinning) / scale))
    }
}
