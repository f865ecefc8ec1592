//! The caller's regions, checked and resolved to one rule for each welded point.

use sinew_core::{Binding, Bone, Error, JointKind, Region, Result, Skeleton};
use sinew_geometry::Surface;

use crate::{check_skin, eyes::eyeballs, row::Row};

/// A region's index and a place in its list of vertices. Later regions compare greater, and so hold.
pub type Rule = Option<(u32, u32)>;

/// The regions and the rule of each source vertex that has one.
pub struct Rules {
    pub regions: Vec<Region>,
    /// For each point of the surface.
    pub of_point: Vec<Rule>,
}

impl Rules {
    pub fn new(surface: &Surface, skeleton: &Skeleton, regions: &[Region]) -> Result<Self> {
        let mut of_point = vec![None; surface.points.len()];
        for (index, region) in regions.iter().enumerate() {
            check_binding(index, region, skeleton)?;
            for (place, &vertex) in region.vertices.iter().enumerate() {
                let Some(&point) = surface.point_of_vertex.get(vertex as usize) else {
                    let count = surface.point_of_vertex.len();
                    let fault = format!("region {index} lists vertex {vertex}, but there are only {count} vertices");
                    return Err(Error::InvalidArgument(fault));
                };
                of_point[point as usize] = Some((index as u32, place as u32));
            }
        }
        let mut regions = regions.to_vec();
        for eyeball in eyeballs(surface, skeleton, &regions) {
            for &vertex in &eyeball.vertices {
                of_point[surface.point_of_vertex[vertex as usize] as usize].get_or_insert((regions.len() as u32, 0));
            }
            regions.push(eyeball);
        }
        Ok(Self { regions, of_point })
    }

    pub fn binding(&self, rule: Rule) -> Option<&Binding> {
        rule.map(|(region, _)| &self.regions[region as usize].binding)
    }

    /// The weights of a rigid or locked point.
    pub fn fixed(&self, rule: Rule) -> Option<Row> {
        match self.binding(rule)? {
            Binding::Rigid(joint) => Some(Row::single(*joint)),
            Binding::Locked(skin) => Some(skin.of(rule?.1 as usize).collect()),
            Binding::Chains(_) | Binding::Cloth => None,
        }
    }

    /// For each joint, whether it moves only the regions that name it.
    pub fn reserved_joints(&self, skeleton: &Skeleton) -> Vec<bool> {
        let is = |joint: usize, bone: Bone| skeleton.joints[joint].role.is_some_and(|role| role.bone == bone);
        let mut reserved: Vec<bool> = (0..skeleton.joints.len()).map(|joint| is(joint, Bone::ShoulderPlate)).collect();
        for region in &self.regions {
            match region.binding {
                Binding::Chains(ref joints) => joints.iter().for_each(|&joint| reserved[joint] = true),
                Binding::Rigid(joint) => {
                    reserved[joint] |= is(joint, Bone::Eye) || skeleton.joints[joint].kind == JointKind::Helper;
                }
                Binding::Cloth | Binding::Locked(_) => {}
            }
        }
        reserved
    }
}

fn check_binding(index: usize, region: &Region, skeleton: &Skeleton) -> Result<()> {
    let fault = |text: String| Err(Error::InvalidArgument(format!("region {index} {text}")));
    let count = skeleton.joints.len();
    let named = match &region.binding {
        Binding::Rigid(joint) => std::slice::from_ref(joint),
        Binding::Chains(joints) => joints,
        Binding::Cloth => &[],
        Binding::Locked(skin) => {
            check_skin(skin, region.vertices.len(), count, &format!("the locked weights of region {index}"))?;
            return match (0..region.vertices.len()).find(|&row| skin.of(row).next().is_none()) {
                Some(row) => fault(format!("locks vertex {} with no weight", region.vertices[row])),
                None => Ok(()),
            };
        }
    };
    if let Some(joint) = named.iter().find(|&&joint| joint >= count) {
        return fault(format!("names joint {joint}, but there are only {count} joints"));
    }
    match region.binding {
        Binding::Rigid(joint) if !skeleton.joints[joint].deforms => {
            fault(format!("is rigid to {:?}, a joint that must move no vertex", skeleton.joints[joint].name))
        }
        _ => Ok(()),
    }
}
