//! A character before it is meshed: coloured pieces and the skeleton that they were built around.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use rayon::prelude::*;
use sinew_core::{BodyPlan, Bone, Bounds, Joint, JointKind, Mesh, Part, Role, Side, Skeleton};

use crate::{
    Character, PartKind,
    field::Field,
    mesher::{self, FineZone},
    patch::{Patch, resample},
};

/// A material's name and its colour in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Paint(pub &'static str, pub u32);

impl Paint {
    fn linear(self) -> Vec3 {
        let [_, red, green, blue] = self.1.to_be_bytes().map(|channel| (f32::from(channel) / 255.0).powf(2.2));
        Vec3::new(red, green, blue)
    }
}

/// What a piece is called, what it is and how it looks. Pieces with equal labels make one part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub &'static str, pub PartKind, pub Paint);

enum Form {
    Solid(Field, Vec<FineZone>),
    /// With a coarse skeleton of the surface, which is thickened to melt it.
    Surface(Patch, Field),
}

#[derive(Default)]
pub(crate) struct Model {
    pub skeleton: Skeleton,
    /// Melts everything but the eyeballs into one skin, as a scanner or an image-to-3D model would.
    pub fused: bool,
    pieces: Vec<(Label, Form)>,
}

impl Model {
    /// Adds a joint at each point but the last, which is the tip. Returns the last joint.
    pub fn chain(&mut self, role: Role, parent: Option<usize>, points: &[Vec3]) -> Option<usize> {
        let kind = match role.bone {
            Bone::Hair | Bone::Cape | Bone::Skirt => JointKind::Spring,
            Bone::ShoulderPlate => JointKind::Helper,
            _ => JointKind::Body,
        };
        points.windows(2).zip(role.link..).fold(parent, |parent, (bone, link)| {
            Some(self.skeleton.push(Joint { kind, ..Joint::with_role(role.link(link), parent, bone[0], bone[1]) }))
        })
    }

    /// [`Self::chain`] along a run of points with radii.
    pub fn chain_along(&mut self, role: Role, parent: Option<usize>, run: &[(Vec3, f32)]) -> Option<usize> {
        self.chain(role, parent, &run.iter().map(|&(point, _)| point).collect::<Vec<_>>())
    }

    pub fn solid(&mut self, label: Label, field: Field) {
        self.detailed_solid(label, field, Vec::new());
    }

    /// A solid whose cells are never larger than `cell`.
    pub fn fine_solid(&mut self, label: Label, field: Field, cell: f32) {
        let zone = FineZone { bounds: field.bounds(), cell };
        self.detailed_solid(label, field, vec![zone]);
    }

    pub fn detailed_solid(&mut self, label: Label, field: Field, zones: Vec<FineZone>) {
        self.pieces.push((label, Form::Solid(field, zones)));
    }

    pub fn surface(&mut self, label: Label, patch: Patch) {
        let core = patch.to_field();
        self.pieces.push((label, Form::Surface(patch, core)));
    }

    /// A [`Patch::sheet`] of cloth.
    pub fn cloth(&mut self, label: Label, columns: u32, rows: u32, point: impl Fn(f32, f32) -> Vec3) {
        let core = Patch::sheet(columns.min(20), rows.min(4), &point).to_field();
        self.pieces.push((label, Form::Surface(Patch::sheet(columns, rows, &point), core)));
    }

    /// A [`Patch::strand`] of hair.
    pub fn lock(&mut self, label: Label, path: &[(Vec3, f32)], outward: Vec3, flatness: f32, grid: [u32; 2]) {
        let slim: Vec<_> =
            resample(path, 8).into_iter().map(|(point, radius)| (point, radius * flatness * 0.6)).collect();
        let mut core = Field::default();
        core.add_run(&slim, 0.0);
        self.pieces.push((label, Form::Surface(Patch::strand(path, outward, flatness, grid), core)));
    }

    /// A ball with a pupil and an iris, and its joint. `iris` is the iris's half-angle.
    pub fn eyeball(&mut self, side: Side, head: Option<usize>, centre: Vec3, gaze: Vec3, iris: (f32, Paint)) {
        let (radius, turn) = (gaze.length(), Quat::from_rotation_arc(Vec3::Z, gaze.normalize()));
        let bands = [
            (0.0, iris.0 * 0.52, 2, Paint("pupil", 0x1a1420)),
            (iris.0 * 0.52, iris.0 * 0.88, 1, iris.1),
            (iris.0 * 0.88, iris.0, 1, Paint("pupil", 0x1a1420)),
            (iris.0, PI, 7, Paint("eye white", 0xfaf8f5)),
        ];
        let mut add_band = |turn: Quat, radius: f32, (from, to, rows, paint): (f32, f32, u32, Paint)| {
            let band = Patch::sheet(20, rows, |around, along| {
                let (sine, cosine) = (around * TAU).sin_cos();
                let (ring, ahead) = (from + (to - from) * along).sin_cos();
                centre + turn * Vec3::new(cosine * ring, sine * ring, ahead) * radius
            });
            self.surface(Label("eyes", PartKind::Eye, paint), band);
        };
        for band in bands {
            add_band(turn, radius, band);
        }
        let glint = turn * Quat::from_rotation_y(-0.4 * iris.0 * side.sign()) * Quat::from_rotation_x(-0.36 * iris.0);
        add_band(glint, radius * 1.006, (0.0, iris.0 * 0.2, 1, bands[3].3));
        self.chain(Role::new(Bone::Eye, side), head, &[centre, centre + gaze]);
    }

    /// The longest side.
    pub fn size(&self) -> f32 {
        let bounds = |(_, form): &(Label, Form)| match form {
            Form::Solid(field, _) => field.bounds(),
            Form::Surface(patch, _) => Bounds::of(patch.positions.iter().copied()),
        };
        Bounds::of(self.pieces.iter().map(bounds).flat_map(|bounds| [bounds.min, bounds.max])).size()
    }

    /// Meshes every piece, passing each solid that is not melted through `finish`.
    pub fn mesh(&self, plan: BodyPlan, cell: f32, finish: impl Fn(Patch) -> Patch + Sync) -> Character {
        let melts = |piece: &&(Label, Form)| self.fused && !matches!(piece.0.1, PartKind::Eye | PartKind::Face);
        let (melted, apart): (Vec<_>, Vec<_>) = self.pieces.iter().partition(melts);
        let mut patches = melt(&melted, cell);
        patches.par_extend(apart.par_iter().map(|(label, form)| match form {
            Form::Solid(field, zones) => (*label, finish(mesher::mesh(std::slice::from_ref(field), cell, zones).0)),
            Form::Surface(patch, _) => (*label, patch.clone()),
        }));
        let mut parts: Vec<(Label, Patch)> = Vec::new();
        for (label, patch) in patches.into_iter().filter(|(_, patch)| !patch.triangles.is_empty()) {
            match parts.iter_mut().find(|part| part.0 == label) {
                Some(part) => part.1.append(&patch),
                None => parts.push((label, patch)),
            }
        }
        Character {
            mesh: join(&parts),
            colours: parts.iter().map(|(label, _)| label.2.linear()).collect(),
            kinds: parts.iter().map(|(label, _)| label.1).collect(),
            skeleton: self.skeleton.clone(),
            plan,
        }
    }
}

/// One skin over all the pieces, cut into patches by the piece that each triangle lies on.
fn melt(pieces: &[&(Label, Form)], cell: f32) -> Vec<(Label, Patch)> {
    if pieces.is_empty() {
        return Vec::new();
    }
    let (mut solids, mut all_zones) = (Vec::new(), Vec::new());
    for (label, form) in pieces {
        match form {
            Form::Solid(field, zones) => {
                solids.push(field.clone());
                all_zones.extend(zones.iter().filter(|_| label.1 == PartKind::Body));
            }
            Form::Surface(_, core) => solids.push(core.grown(cell * 0.8)),
        }
    }
    let (mut skin, owners) = mesher::mesh(&solids, cell, &all_zones);
    skin.drop_specks();
    let owned = |piece: usize| {
        let owners = &owners;
        skin.triangles.iter().copied().filter(move |triangle| owners[triangle[0] as usize] == piece)
    };
    pieces.iter().enumerate().map(|(index, piece)| (piece.0, skin.with_triangles(owned(index)))).collect()
}

fn join(labelled: &[(Label, Patch)]) -> Mesh {
    let (mut whole, mut parts) = (Patch::default(), Vec::new());
    for (Label(name, _, paint), patch) in labelled {
        let (vertex, triangle) = (whole.positions.len(), whole.triangles.len());
        whole.append(patch);
        parts.push(Part {
            name: (*name).into(),
            material: paint.0.into(),
            vertices: vertex..whole.positions.len(),
            triangles: triangle..whole.triangles.len(),
        });
    }
    Mesh { positions: whole.positions, triangles: whole.triangles, parts }
}
