//! FBX's tree of records, its objects and their connections. `fbxcel` turns them into bytes.

use std::{collections::BTreeMap, io::Cursor};

use fbxcel::{
    low::{FbxVersion, v7400::AttributeValue},
    writer::v7400::binary::{self, FbxFooter, Writer},
};
use glam::DVec3;
use sinew_core::{Error, Progress, Result};

const VERSION: i32 = 7400;
/// Autodesk's reader checks that these three belong together. They are the set that other exporters write too.
const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
const FILE_ID: [u8; 16] = *b"\x28\xb3\x2a\xeb\xb6\x24\xcc\xc2\xbf\xc8\xb0\x2a\xa9\x2b\xfc\xf1";
const FOOTER_ID: [u8; 16] = *b"\xfa\xbc\xab\x09\xd0\xc8\xd4\x66\xb1\x76\xfb\x83\x1c\xf7\x26\x7e";

/// A record's name, values and children.
pub(super) struct Record(pub &'static str, pub Vec<AttributeValue>, pub Vec<Record>);

/// A record that has only values.
macro_rules! leaf {
    ($name:expr $(, $value:expr)* $(,)?) => {
        $crate::export::fbx::file::Record($name, vec![$($value.into()),*], Vec::new())
    };
}
pub(super) use leaf;

pub(super) fn branch(name: &'static str, children: Vec<Record>) -> Record {
    Record(name, Vec::new(), children)
}

impl Record {
    pub fn with(mut self, children: Vec<Record>) -> Self {
        self.2 = children;
        self
    }
}

pub(super) fn properties(list: Vec<Record>) -> Record {
    branch("Properties70", list)
}

pub(super) fn number(name: &str, value: f64) -> Record {
    leaf!("P", name, "Number", "", "A", value)
}

pub(super) fn integer(name: &str, value: i32) -> Record {
    leaf!("P", name, "int", "Integer", "", value)
}

pub(super) fn choice(name: &str, value: i32) -> Record {
    leaf!("P", name, "enum", "", "", value)
}

pub(super) fn string(name: &str, value: &str) -> Record {
    leaf!("P", name, "KString", "", "", value)
}

pub(super) fn time(name: &str, ticks: i64) -> Record {
    leaf!("P", name, "KTime", "Time", "", ticks)
}

pub(super) fn triple(name: &str, kind: &str, value: DVec3) -> Record {
    leaf!("P", name, kind, "", "A", value.x, value.y, value.z)
}

/// An object's number. The scene's root is 0.
pub(super) type Id = i64;

#[derive(Default)]
pub(super) struct Scene {
    objects: Vec<Record>,
    connections: Vec<Record>,
    pub settings: Vec<Record>,
    pub takes: Vec<Record>,
}

impl Scene {
    /// Adds an object. `kinds` are its record's name, its class and its subclass.
    pub fn add(&mut self, [record, class, subclass]: [&'static str; 3], name: &str, children: Vec<Record>) -> Id {
        let id = 1_000_000 + self.objects.len() as Id;
        self.objects.push(leaf!(record, id, format!("{}\0\x01{class}", plain(name)), subclass).with(children));
        id
    }

    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(leaf!("C", "OO", child, parent));
    }

    pub fn connect_to_property(&mut self, child: Id, parent: Id, property: &str) {
        self.connections.push(leaf!("C", "OP", child, parent, property));
    }

    pub fn finish(self, comment: &str, progress: &Progress) -> Result<Vec<u8>> {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.0).or_default() += 1);
        let mut definitions = vec![leaf!("Version", 100), leaf!("Count", counts.values().sum::<i32>())];
        definitions
            .extend(counts.iter().map(|(&kind, &count)| leaf!("ObjectType", kind).with(vec![leaf!("Count", count)])));
        let creator = concat!("Sinew ", env!("CARGO_PKG_VERSION"));
        let document = leaf!("Document", 1_i64, "Scene", "Scene").with(vec![leaf!("RootNode", 0_i64)]);
        let records = [
            header(creator, comment),
            leaf!("FileId", &FILE_ID[..]),
            leaf!("CreationTime", CREATION_TIME),
            leaf!("Creator", creator),
            branch("GlobalSettings", vec![leaf!("Version", 1000), properties(self.settings)]),
            branch("Documents", vec![leaf!("Count", 1), document]),
            branch("References", Vec::new()),
            branch("Definitions", definitions),
            branch("Objects", self.objects),
            branch("Connections", self.connections),
            branch("Takes", [leaf!("Current", "")].into_iter().chain(self.takes).collect()),
        ];
        let mut writer = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4).map_err(too_large)?;
        records.into_iter().try_for_each(|record| write(&mut writer, record, progress))?;
        let footer = FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() };
        Ok(writer.finalize(&footer).map_err(too_large)?.into_inner())
    }
}

/// Control characters part a name from its class, and so does `::` once a reader has turned the two round.
pub(super) fn plain(name: &str) -> String {
    name.replace(char::is_control, " ").replace("::", "__")
}

/// The time is fixed, so that the same input gives the same bytes.
fn header(creator: &str, comment: &str) -> Record {
    let stamp = [("Version", 1000), ("Year", 1970), ("Month", 1), ("Day", 1), ("Hour", 10)];
    let stamp = stamp.into_iter().chain(["Minute", "Second", "Millisecond"].map(|part| (part, 0)));
    let mut notes = vec![leaf!("Version", 100)];
    notes.extend(["Title", "Subject", "Author", "Keywords", "Revision"].map(|field| leaf!(field, "")));
    notes.push(leaf!("Comment", comment));
    let about = vec![leaf!("Type", "UserData"), leaf!("Version", 100), branch("MetaData", notes)];
    let children = vec![
        leaf!("FBXHeaderVersion", 1003),
        leaf!("FBXVersion", VERSION),
        leaf!("EncryptionType", 0),
        branch("CreationTimeStamp", stamp.map(|(part, value)| leaf!(part, value)).collect()),
        leaf!("Creator", creator),
        leaf!("SceneInfo", "GlobalInfo\0\x01SceneInfo", "UserData").with(about),
    ];
    branch("FBXHeaderExtension", children)
}

/// Writing to memory fails only on a size that 32 bits cannot hold.
fn too_large(cause: binary::Error) -> Error {
    Error::LimitExceeded(format!("the output is too large for FBX 7.4: {cause}"))
}

fn write(
    writer: &mut Writer<Cursor<Vec<u8>>>,
    Record(name, values, children): Record,
    progress: &Progress,
) -> Result<()> {
    progress.check()?;
    let mut out = writer.new_node(name).map_err(too_large)?;
    // Arrays stay plain: packing them takes several times as long as all the rest of an export.
    for value in values {
        match value {
            AttributeValue::Bool(own) => out.append_bool(own),
            AttributeValue::I16(own) => out.append_i16(own),
            AttributeValue::I32(own) => out.append_i32(own),
            AttributeValue::I64(own) => out.append_i64(own),
            AttributeValue::F32(own) => out.append_f32(own),
            AttributeValue::F64(own) => out.append_f64(own),
            AttributeValue::ArrBool(own) => out.append_arr_bool_from_iter(None, own),
            AttributeValue::ArrI32(own) => out.append_arr_i32_from_iter(None, own),
            AttributeValue::ArrI64(own) => out.append_arr_i64_from_iter(None, own),
            AttributeValue::ArrF32(own) => out.append_arr_f32_from_iter(None, own),
            AttributeValue::ArrF64(own) => out.append_arr_f64_from_iter(None, own),
            AttributeValue::String(own) => out.append_string_direct(&own),
            AttributeValue::Binary(own) => out.append_binary_direct(&own),
        }
        .map_err(too_large)?;
    }
    children.into_iter().try_for_each(|child| write(writer, child, progress))?;
    writer.close_node().map_err(too_large)
}
