//! Edits to the weights.

use sinew_core::{Binding, Bone, Error, MAX_INFLUENCES, Mesh, Region, Result, Skeleton, Skin};
use sinew_geometry::Surface;

use super::{Bind, Edits, RegionEdit, Selection};
use crate::weights::{Rows, counterparts};

impl Edits {
    /// The points of the surface that a fit should not take for body.
    pub fn ignored_points(&self, mesh: &Mesh, surface: &Surface) -> Vec<u32> {
        let ignored = self.regions.iter().filter(|region| region.ignore);
        points(ignored.flat_map(|region| &region.select), mesh, surface)
    }

    /// The points that any edit rules on, which nothing found automatically should claim.
    pub fn selected_points(&self, mesh: &Mesh, surface: &Surface) -> Vec<u32> {
        points(self.selections(), mesh, surface)
    }

    /// The points of each region that is marked as hair, a cape or a skirt, and which of those it is.
    pub fn swinging_points(&self, mesh: &Mesh, surface: &Surface) -> Vec<(Bone, Vec<u32>)> {
        let swinging = |region: &RegionEdit| {
            let bone = match region.bind {
                Bind::Hair => Bone::Hair,
                Bind::Cape => Bone::Cape,
                Bind::Skirt => Bone::Skirt,
                _ => return None,
            };
            Some((bone, points(&region.select, mesh, surface))).filter(|(_, points)| !points.is_empty())
        };
        self.regions.iter().filter_map(swinging).collect()
    }

    /// The regions for a finished skeleton. `previous` is the rig whose weights locked regions keep.
    ///
    /// A joint that gets no weight otherwise, such as a weapon's socket, is let have the weight that an edit gives it.
    pub fn bind_regions(
        &self,
        (mesh, surface): (&Mesh, &Surface),
        skeleton: &mut Skeleton,
        previous: Option<(&Skeleton, &Skin)>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Region>> {
        let mut regions = Vec::new();
        for (index, edit) in self.regions.iter().enumerate() {
            let vertices = Selection::vertices(&edit.select, mesh, surface);
            if vertices.is_empty() {
                let hint = Selection::hint(&edit.select, mesh);
                warnings.push(format!("region {} of the edits holds no vertex of this mesh{hint}", index + 1));
                continue;
            }
            let mut rows = Rows::new(MAX_INFLUENCES);
            let binding = match &edit.bind {
                Bind::Rigid(joint) => Binding::Rigid(joint.expect(skeleton)?),
                Bind::Cloth => Binding::Cloth,
                // Their regions came with their chains.
                Bind::Hair | Bind::Cape | Bind::Skirt => continue,
                Bind::Weights(weights) => {
                    let row = weights.iter().map(|(joint, &weight)| Ok((joint.expect(skeleton)?, weight)));
                    let row: Vec<(usize, f32)> = row.collect::<Result<_>>()?;
                    vertices.iter().for_each(|_| rows.push(row.iter().copied()));
                    Binding::Locked(rows.skin)
                }
                Bind::Locked => {
                    let weighted =
                        |(_, skin): &(_, &Skin)| vertices.iter().all(|&v| skin.of(v as usize).next().is_some());
                    let Some((old, skin)) = previous.filter(weighted) else {
                        let cause = format!("region {} of the edits is locked, but has no weights to keep", index + 1);
                        return Err(Error::InvalidArgument(cause));
                    };
                    let heirs = counterparts(old, skeleton);
                    for &vertex in &vertices {
                        rows.push(skin.of(vertex as usize).map(|(joint, weight)| (heirs[joint], weight)));
                    }
                    Binding::Locked(rows.skin)
                }
            };
            match &binding {
                Binding::Rigid(joint) => skeleton.joints[*joint].deforms = true,
                Binding::Locked(skin) => {
                    let rows = (0..skin.vertex_count()).flat_map(|row| skin.of(row));
                    rows.for_each(|(joint, _)| skeleton.joints[joint].deforms = true);
                }
                _ => {}
            }
            regions.push(Region { vertices, binding });
        }
        Ok(regions)
    }
}

fn points<'a>(selections: impl IntoIterator<Item = &'a Selection>, mesh: &Mesh, surface: &Surface) -> Vec<u32> {
    let vertices = Selection::vertices(selections, mesh, surface);
    let mut points: Vec<u32> = vertices.into_iter().map(|vertex| surface.point_of_vertex[vertex as usize]).collect();
    points.sort_unstable();
    points.dedup();
    points
}
