use glam::Vec3;
use serde::Serialize;
use sinew_core::{Joint, Mesh};

/// A finding lists at most this many places.
const MOST_PLACES: usize = 8;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Harmless, though other tools may mind.
    Note,
    /// It is likely to show in the rig or in the game.
    Warning,
    /// The mesh cannot be rigged, or the rig cannot be used.
    Error,
}

macro_rules! faults {
    ($($variant:ident: $severity:ident, sinew $sinew:literal, engine $engine:literal, $advice:literal;)*) => {
        /// A kind of thing that can be wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum Fault { $($variant,)* }

        impl Fault {
            /// Its severity, whether it matters to Sinew and to an engine, and what to do.
            fn verdict(self) -> (Severity, bool, bool, &'static str) {
                match self { $(Self::$variant => (Severity::$severity, $sinew, $engine, $advice),)* }
            }
        }
    };
}

faults! {
    Unusable: Error, sinew true, engine true, "Export the file again.";
    Flat: Error, sinew true, engine false, "Give it some thickness: joints need a volume to sit in.";
    StrayShells: Warning, sinew true, engine false,
        "Delete what is not part of the character, or make it rigid to a joint with an edit.";
    LooseShells: Note, sinew false, engine false, "Leave them: clothes follow the body and props stay rigid.";
    Holes: Note, sinew false, engine false, "Close only those that a pose would bring into view.";
    NonManifoldEdges: Note, sinew false, engine false, "Leave them, unless the mesh is to be a collider or cloth.";
    DuplicateFaces: Note, sinew false, engine true, "Delete the copies if they flicker; a back face is harmless.";
    DoubledVertices: Note, sinew false, engine false,
        "Leave them: UV seams and hard edges need them, and they get equal weights.";
    UnusedVertices: Note, sinew false, engine false, "Delete them to save memory.";
    ZeroAreaTriangles: Note, sinew false, engine true, "Dissolve them if they spoil tangents or light maps.";
    FlippedFaces: Warning, sinew false, engine true, "Recalculate the normals, or they will show as holes.";
    InsideOut: Warning, sinew false, engine true, "Flip the normals, unless this is an outline shell.";
    OddScale: Warning, sinew false, engine true, "Set the scale on import: glTF and Unity take one unit as a metre.";
    OffOrigin: Note, sinew false, engine true, "Move the origin under the feet, so that it turns on the spot.";
    Asymmetric: Note, sinew true, engine false, "Check both sides in the preview: they may be fitted separately.";
    Dense: Note, sinew false, engine true, "Rig it as it is, and make lighter levels with `--lods`.";
    SealedFace: Note, sinew true, engine false, "If it is to blink or talk, open it with `sinew face --open`.";
    InvalidWeights: Error, sinew false, engine true, "Compute the weights again with `sinew skin`.";
    UnweightedVertices: Error, sinew false, engine true,
        "Compute the weights again with `sinew skin`, or these vertices will stay behind.";
    SplitSeams: Warning, sinew false, engine true,
        "Compute the weights again with `sinew skin`, unless these parts are meant to separate.";
    ManyInfluences: Note, sinew false, engine true, "Raise the engine's limit, or skin again with four influences.";
    JointsOutside: Warning, sinew false, engine true, "Pin them inside the body with an edit, and rig again.";
    MissingRoles: Warning, sinew false, engine true,
        "Add or rename these joints: a Unity Humanoid or VRM avatar needs them all.";
    DuplicateNames: Warning, sinew false, engine true, "Rename them: engines match clips to joints by name.";
    SeveralRoots: Warning, sinew false, engine true, "Put the joints under one root, as Unreal requires.";
    BendsBadly: Warning, sinew false, engine true, "Look at the pose in `sinew preview`.";
    OpenBlink: Warning, sinew false, engine true,
        "Pin the lids with an edit, and make it again with `sinew face --overwrite eyeBlink`.";
    UnsealedLips: Warning, sinew false, engine true, "Make it again with `sinew face --overwrite mouthClose`.";
    PartsExposed: Warning, sinew false, engine true,
        "Look with `sinew preview --shapes`, and lower the shape's strength if it shows.";
    PartsBuried: Note, sinew false, engine true, "Look with `sinew preview --shapes`: roots may sink unseen.";
    MissingShapes: Note, sinew false, engine true, "Add the rest with `sinew face`.";
    EmptyShapes: Note, sinew false, engine false, "Leave them if the head lacks the part: trackers expect all 52.";
}

/// Somewhere on the character.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// In world space, at rest.
    pub position: Vec3,
    /// The vertex's index in the whole mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex: Option<u32>,
    /// The name of the part that holds the vertex.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// The joint's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
}

impl Place {
    pub(crate) fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }

    pub(crate) fn vertex(mesh: &Mesh, vertex: u32) -> Self {
        let part = mesh.parts.iter().find(|part| part.vertices.contains(&(vertex as usize)) && !part.name.is_empty());
        Self {
            vertex: Some(vertex),
            part: part.map(|part| part.name.clone()),
            ..Self::at(mesh.positions[vertex as usize])
        }
    }

    pub(crate) fn joint(joint: &Joint) -> Self {
        Self { joint: Some(joint.name.clone()), ..Self::at(joint.position) }
    }
}

/// One kind of fault, wherever it occurs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub fault: Fault,
    /// How much it matters.
    pub severity: Severity,
    /// How many times it occurs.
    pub count: usize,
    /// One line that says what was found.
    pub message: String,
    /// Whether it can change the rig that Sinew fits.
    pub matters_to_sinew: bool,
    /// Whether it can show in a game.
    pub matters_to_engine: bool,
    /// What to do.
    pub advice: &'static str,
    /// Up to eight examples, spread over the occurrences.
    pub places: Vec<Place>,
}

impl Finding {
    /// A fault of the whole mesh or rig.
    pub(crate) fn new(fault: Fault, message: String) -> Self {
        let (severity, matters_to_sinew, matters_to_engine, advice) = fault.verdict();
        Self { fault, severity, count: 1, message, matters_to_sinew, matters_to_engine, advice, places: Vec::new() }
    }

    /// A fault with a list of occurrences, if it has any. `nouns` names one of them and several.
    pub(crate) fn counted<T: Copy>(
        fault: Fault,
        items: &[T],
        nouns: [&str; 2],
        rest: &str,
        place: impl Fn(T) -> Place,
    ) -> Option<Self> {
        let count = items.len();
        (count > 0).then(|| {
            let places = items.iter().step_by(count.div_ceil(MOST_PLACES)).map(|&item| place(item)).collect();
            let message = format!("{count} {} {rest}", nouns[usize::from(count > 1)]).trim_end().to_owned();
            Self { count, places, ..Self::new(fault, message) }
        })
    }

    pub(crate) fn at(self, places: impl IntoIterator<Item = Place>) -> Self {
        Self { places: places.into_iter().take(MOST_PLACES).collect(), ..self }
    }
}

pub(crate) const VERTICES: [&str; 2] = ["vertex", "vertices"];
pub(crate) const TRIANGLES: [&str; 2] = ["triangle", "triangles"];
pub(crate) const SHELLS: [&str; 2] = ["shell", "shells"];
pub(crate) const JOINTS: [&str; 2] = ["joint", "joints"];

pub(crate) fn worst_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
