//! A head, understood.

use glam::Vec3;
use sinew_core::{Bounds, Error, Frame, Mesh, Progress, Result, Side};

use crate::{
    Canonical, Contour, Eye, EyeKind, FaceEdits, FacePart, Landmark, Landmarks, Mouth, MouthKind, PartKind, Space,
    clues::Clues,
    edits, eye, mouth,
    net::{Net, Sight},
    parts, search,
    skull::Skull,
    sort::Sorter,
};

/// What the caller knows already.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FaceOptions {
    /// Which way the character stands and faces. Without it, every upright turn of the mesh is tried.
    pub frame: Option<Frame>,
    /// The world position of the head's joint.
    pub head: Option<Vec3>,
    /// The user's corrections.
    pub edits: FaceEdits,
}

/// A face's parts and features. It keeps what it needs of the mesh, and its displacements are for that mesh.
#[derive(Clone, Debug)]
pub struct Face {
    pub(crate) net: Net,
    pub(crate) space: Space,
    pub(crate) skull: Skull,
    pub(crate) eyes: [Eye; 2],
    pub(crate) mouth: Mouth,
    pub(crate) landmarks: Landmarks,
    pub(crate) kind_of_piece: Vec<PartKind>,
    pub(crate) kind_of_node: Vec<PartKind>,
    /// The pieces that the lids and lips are made of.
    pub(crate) skin: Vec<usize>,
    /// See [`Self::jaw_shares`].
    pub(crate) shares: Vec<f32>,
    parts: Vec<FacePart>,
}

impl Face {
    /// Finds the face of a bare head or of a whole character. A mesh with none gets [`Error::InvalidInput`].
    pub fn find(mesh: &Mesh, options: &FaceOptions, progress: &Progress) -> Result<Self> {
        let edits = &options.edits;
        mesh.validate()?;
        edits.validate()?;
        progress.report(0.0, "finding the face")?;
        let mut net = Net::new(mesh, progress)?;
        if !net.pieces.iter().any(|piece| piece.area.is_normal()) {
            return Err(Error::InvalidInput("the mesh has no face: its triangles have no area".into()));
        }
        let clues = Clues::new(&net, mesh, options, progress)?;
        let finding = search::find(&net, mesh, &clues, progress)?;
        let space = finding.space;

        if let Some(far) = edits.pins.iter().position(|pin| space.local(pin.position).length() > 12.0) {
            return Err(edits::invalid(format!("pin {} is nowhere near the face", far + 1)));
        }

        progress.report(0.6, "tracing the lids and lips")?;
        let mut eyes = [0, 1].map(|at| eye::find(&net, &finding, &clues, &finding.seeds[at], Side::BOTH[at]));
        let [left, right, lips] = Landmark::HANDLES.map(|names| names.map(|name| edits.pin(name)));
        let near = sinew_geometry::centroid(lips.into_iter().flatten()).map(|at| space.local(at).y);
        let cut = mouth::along(&net.sight(space), &edits.cut);
        let lips = if cut.is_some() { [None; 4] } else { lips };
        let mut mouth = cut.unwrap_or_else(|| mouth::find(&net.sight(space), mesh, &finding, &clues, near));
        if mouth.kind == MouthKind::Lips {
            crate::unweld::part_lips(&mut net, mesh, &mouth.lips);
        }
        let bend = |contour: &Contour, pins| {
            contour.clone().bent(pins).ok_or_else(|| edits::invalid("two corners are the wrong way round"))
        };
        (eyes[0].lids, eyes[1].lids) = (bend(&eyes[0].lids, left)?, bend(&eyes[1].lids, right)?);
        mouth.lips = bend(&mouth.lips, lips)?;

        progress.report(0.8, "sorting the parts")?;
        let mut landmarks = Landmarks::find(&net.sight(space), &finding, &eyes, &mouth.lips, edits);
        let sorter = Sorter {
            sight: net.sight(space),
            finding: &finding,
            clues: &clues,
            eyes: &eyes,
            mouth: &mouth,
            landmarks: &landmarks,
        };
        let kind_of_piece = sorter.pieces();
        let mut kind_of_node = sorter.nodes(&kind_of_piece);
        crate::unweld::part_teeth(&mut net, &kind_of_piece, &mut kind_of_node);
        let sight = net.sight(space);
        for (name, side) in [(Landmark::LeftBrow, 1.0), (Landmark::RightBrow, -1.0)] {
            let brows = (0..).zip(&kind_of_node).filter(|(_, kind)| **kind == PartKind::Brow);
            let bounds = Bounds::of(brows.map(|(node, _)| sight.at(node)).filter(|at| at.x * side > 0.0));
            if bounds != Bounds::EMPTY && edits.pin(name).is_none() {
                landmarks.set(name, space.world(bounds.centre()));
            }
        }
        let (search::Finding { skull, skin, .. }, shares, parts) = (finding, Vec::new(), Vec::new());
        let mut face =
            Self { net, space, skull, eyes, mouth, landmarks, kind_of_piece, kind_of_node, skin, shares, parts };
        progress.report(0.9, "sorting the parts")?;
        face.shares = face.find_shares();
        face.fused_tongue().into_iter().for_each(|node| face.kind_of_node[node as usize] = PartKind::Tongue);
        let of_node = |&node: &u32| (face.kind_of_node[node as usize], face.sight().at(node).x > 0.0);
        face.parts = parts::group(face.net.node_of_vertex.iter().map(of_node));
        Ok(face)
    }

    /// The space whose origin is between the eyes and whose unit is the distance between them.
    pub fn space(&self) -> Space {
        self.space
    }

    /// Which way the head stands and looks.
    pub fn frame(&self) -> Frame {
        Frame { up: self.space.axes.y_axis, forward: self.space.axes.z_axis }
    }

    /// The space in which every head has the same proportions.
    pub fn canonical(&self) -> Canonical {
        let origin = self.landmarks[Landmark::LeftEye].midpoint(self.landmarks[Landmark::RightEye]);
        let unit = self.landmarks[Landmark::LeftEye].distance(self.landmarks[Landmark::RightEye]);
        let space = Space { origin, unit, ..self.space };
        let at = |landmark: Landmark| space.local(self.landmarks[landmark]);
        let mouth = at(Landmark::UpperLip).y.midpoint(at(Landmark::LowerLip).y);
        let half_width = self.skull.half_width() * self.space.unit / unit;
        Canonical::new(space, [at(Landmark::Chin).y, mouth, at(Landmark::Crown).y], half_width, at(Landmark::Crown).z)
    }

    /// The left eye and the right.
    pub fn eyes(&self) -> &[Eye; 2] {
        &self.eyes
    }

    /// The mouth.
    pub fn mouth(&self) -> &Mouth {
        &self.mouth
    }

    /// The named points.
    pub fn landmarks(&self) -> &Landmarks {
        &self.landmarks
    }

    /// The parts that this head has, in the order of [`PartKind`]. Every vertex is in exactly one.
    pub fn parts(&self) -> &[FacePart] {
        &self.parts
    }

    pub(crate) fn sight(&self) -> Sight<'_> {
        self.net.sight(self.space)
    }

    /// Whether its eyes are too flat or too tall to be lifelike.
    pub(crate) fn is_stylised(&self) -> bool {
        let Eye { kind, lids, .. } = &self.eyes[0];
        !matches!(kind, EyeKind::Ball | EyeKind::Socket | EyeKind::Painted) || lids.height() > 0.3
    }

    pub(crate) fn is_skin(&self, piece: usize) -> bool {
        self.skin.contains(&piece)
    }

    pub(crate) fn nodes_where(&self, test: impl Fn(PartKind) -> bool) -> impl Iterator<Item = u32> {
        (0..self.net.points.len() as u32).filter(move |&node| test(self.kind_of_node[node as usize]))
    }
}
