//! `sinew rig` on folders. The models are small bars, since what is tested here is all around the rig.

use std::{collections::BTreeMap, fs};

use serde_json::Value;

use crate::{Desk, RIGGED, text};

const BAR: &str = "v -1 0 -12\nv 1 0 -12\nv -1 2 -12\nv 1 2 -12\nv -1 0 12\nv 1 0 12\nv -1 2 12\nv 1 2 12\n\
                   f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n";
/// No body plan fits it.
const SPIKE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const RIG: &str = "rig in -o out --method geometric";

impl Desk {
    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.put(name, bytes);
        self
    }

    /// The report, whether or not some models failed.
    fn report(&self, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        let report: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", text(&output.stderr)));
        assert_eq!(output.status.code(), Some((report["counts"]["failed"] != 0).into()));
        report
    }

    /// The models that a run rigs.
    fn rigs(&self, line: &str) -> Vec<String> {
        let files = by_input(&self.report(line));
        files.into_iter().filter(|(_, file)| file["status"] == "rigged").map(|(input, _)| input).collect()
    }
}

fn by_input(report: &Value) -> BTreeMap<String, Value> {
    report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| (file["input"].as_str().unwrap().into(), file.clone()))
        .collect()
}

#[test]
fn a_folder_is_rigged_past_its_bad_files_and_listed_worst_first() {
    let desk = Desk::with_human();
    desk.file("in/human.GLB", desk.bytes("human.glb"))
        .file("in/props/deep/spike.obj", SPIKE)
        .file("in/done.glb", &*RIGGED);
    desk.file("in/cut.glb", &desk.bytes("human.glb")[..900]).file("in/notes.txt", "").file("in/._human.glb", "");
    let report = desk.report("rig in -o out/game");
    let order: Vec<String> = report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| format!("{} {}", file["input"], file["status"]))
        .collect();
    let wanted = ["cut.glb failed", "props/deep/spike.obj rigged", "human.GLB rigged", "done.glb already_rigged"];
    assert_eq!(order.join(",").replace('"', ""), wanted.join(","));
    assert!(report["files"][0]["error"].as_str().unwrap().contains("truncated"));
    assert!(desk.bytes("out/game/human.glb") == *RIGGED && !desk.path("out/game/cut.glb").exists());
    assert!(!desk.rig_of("out/game/props/deep/spike.glb").skeleton.joints.is_empty());
    assert_eq!(serde_json::from_slice::<Value>(&desk.bytes("out/game/sinew-report.json")).unwrap(), report);

    // A run with nothing to do still has every picture, and still says what failed.
    let first = text(&desk.bytes("out/game/sinew-report.html"));
    let again = desk.run("rig in -o out/game");
    assert!(text(&again.stdout).contains("0 rigged, 2 up to date, 1 had a rig, 1 failed"));
    assert!(again.status.code() == Some(1) && text(&again.stderr).contains("cut.glb: "));
    let sheet = text(&desk.bytes("out/game/sinew-report.html"));
    assert_eq!(sheet, first.replace("2 rigged, 0 up to date", "0 rigged, 2 up to date"));
    assert_eq!(sheet.matches("src=\"data:image/jpeg;base64,/9j/").count(), 2);
    assert!(["cut.glb", "spike.obj", "human.GLB", "done.glb"].map(|name| sheet.find(name).unwrap()).is_sorted());
}

#[test]
fn a_model_is_rigged_again_when_and_only_when_what_decides_its_rig_changes() {
    let desk = Desk::new();
    desk.file("in/bar.obj", format!("mtllib bar.mtl\nusemtl red\n{BAR}"));
    let rigged = |line: &str| !desk.rigs(line).is_empty();
    assert!(rigged(RIG) && !rigged(RIG));

    desk.put("in/bar.obj", desk.bytes("in/bar.obj"));
    fs::rename(desk.path("in"), desk.path("moved")).unwrap();
    assert!(!rigged("rig moved -o out --method geometric --threads 3 --memory 1M"), "new times, a new place");
    fs::rename(desk.path("moved"), desk.path("in")).unwrap();

    desk.put("in/bar.mtl", "newmtl red\nKd 1 0 0\n");
    assert!(rigged(RIG), "a missing file has come");
    let time = fs::metadata(desk.path("in/bar.mtl")).unwrap().modified().unwrap();
    desk.put("in/bar.mtl", "newmtl red\nKd 0 1 0\n");
    fs::File::options().write(true).open(desk.path("in/bar.mtl")).unwrap().set_modified(time).unwrap();
    assert!(rigged(RIG), "it has changed, with its size and time as they were");

    let good = desk.bytes("out/bar.glb");
    desk.put("out/bar.glb", &good[..100]);
    assert!(rigged(RIG) && desk.bytes("out/bar.glb") == good, "the output is damaged");
    assert!(rigged(&format!("{RIG} --force")));
    assert!(rigged(&format!("{RIG} --influences 2")));

    let edited = format!("{RIG} --influences 2 --edits all.json");
    desk.put("all.json", r#"{"version": 1}"#);
    assert!(!rigged(&edited), "these edits change nothing");
    desk.put("all.json", r#"{"version": 1, "drop": ["tail"]}"#);
    assert!(rigged(&edited));
    desk.put("in/bar.edits.json", r#"{"version": 1, "pin": []}"#);
    assert!(desk.report(&edited)["files"][0]["error"].as_str().unwrap().contains("bar.edits.json"));
    assert!(desk.path("out/bar.glb").exists(), "a failure leaves the last rig");
}

#[test]
fn a_damaged_cache_or_a_killed_run_costs_only_a_rig() {
    let desk = Desk::new();
    desk.file("in/bar.obj", BAR).succeed(RIG);
    for record in fs::read_dir(desk.path("out/.sinew-cache")).unwrap().map(|entry| entry.unwrap().path()) {
        if record.is_file() {
            fs::write(record, "{\"version\": 1,").unwrap();
        }
    }
    desk.file("out/.sinew-cache/unfinished/0/bar.glb", "half");
    assert_eq!(desk.rigs(RIG), ["bar.obj"]);
    assert!(!desk.path("out/.sinew-cache/unfinished/0").exists());

    let lock = fs::File::open(desk.path("out/.sinew-cache/lock")).unwrap();
    lock.lock().unwrap();
    desk.refuse(RIG, "another run");
}

#[test]
fn models_with_one_stem_each_get_an_output() {
    let desk = Desk::new();
    desk.file("in/bar.obj", BAR).file("in/Bar.stl", "").file("in/bar_obj.obj", BAR.replace("12", "14"));
    let files = by_input(&desk.report(RIG));
    let outputs = ["bar.obj", "bar_obj.obj"].map(|input| files[input]["outputs"].to_string());
    assert_eq!(outputs, [r#"["bar_obj_2.glb"]"#, r#"["bar_obj.glb"]"#]);
    assert_ne!(desk.bytes("out/bar_obj_2.glb"), desk.bytes("out/bar_obj.glb"));
    assert!(files["bar.obj"]["warnings"][0].as_str().unwrap().contains("bar_obj_2.glb"));
}

#[test]
fn levels_of_detail_are_outputs_too_and_take_no_other_models_name() {
    let desk = Desk::with_human();
    desk.file("in/cast/man.glb", desk.bytes("human.glb"));
    let (two, one) = (format!("{RIG} --lods 4000,1000"), format!("{RIG} --lods 4000"));
    let outputs = desk.report(&two)["files"][0]["outputs"].to_string();
    assert_eq!(outputs, r#"["cast/man.glb","cast/man_LOD1.glb","cast/man_LOD2.glb"]"#);
    assert!(desk.rigs(&two).is_empty());
    fs::remove_file(desk.path("out/cast/man_LOD2.glb")).unwrap();
    assert!(desk.rigs(&two).len() == 1 && desk.path("out/cast/man_LOD2.glb").exists());
    assert!(desk.rigs(&one).len() == 1 && !desk.path("out/cast/man_LOD2.glb").exists());

    desk.file("in/cast/man_LOD1.obj", BAR);
    let files = by_input(&desk.report(&one));
    assert!(files["cast/man.glb"]["error"].as_str().unwrap().contains("cast/man_LOD1.obj"));
    assert_eq!(desk.rig_of("out/cast/man_LOD1.glb").skin.vertex_count(), 8);
}

#[test]
fn an_output_inside_the_input_is_not_read_back() {
    let desk = Desk::new();
    desk.file("in/bar.obj", BAR).succeed("rig in -o in/first --method geometric");
    let report = desk.report("rig in -o in/first --method geometric --replace");
    assert_eq!((by_input(&report).len(), report["warnings"].to_string()), (1, "[]".into()));
    let report = desk.report("rig in -o in/second --method geometric");
    assert!(by_input(&report).len() == 1 && report["warnings"][0].as_str().unwrap().starts_with("first "));
}

#[test]
fn no_input_is_overwritten() {
    let desk = Desk::new();
    desk.file("in/bar.obj", BAR).file("in/heroes/bar.glb", "an artist's");
    desk.refuse("rig in -o in/heroes/..", "input folder");
    desk.refuse("rig in -o in/heroes", "did not write");
    assert_eq!(fs::read_dir(desk.path("in/heroes")).unwrap().count(), 1);

    // With the input inside the output, in/heroes/heroes/bar.obj would become in/heroes/bar.glb.
    desk.file("in/heroes/heroes/bar.obj", BAR).file("in/heroes/heroes/rod.obj", BAR);
    assert_eq!(desk.rigs("rig in/heroes -o in"), [""; 0]);
    assert!(desk.bytes("in/heroes/bar.glb") == b"an artist's" && !desk.path("in/heroes/rod.glb").exists());

    desk.file("one/studio.obj", BAR).file("out/studio.glb", &*RIGGED);
    let report = desk.report("rig one -o out --skeleton out/studio.glb");
    assert!(
        report["files"][0]["error"].as_str().unwrap().contains("is an input")
            && desk.bytes("out/studio.glb") == *RIGGED
    );
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_lead_no_output_onto_an_input() {
    use std::os::unix::fs::symlink;
    let desk = Desk::new();
    desk.file("in/a.obj", BAR).file("out/a.glb", "an artist's").file("in/sub/b.obj", BAR).file("library/c.obj", BAR);
    let links = [("in/z.glb", "../out/a.glb"), ("out/sub", "../in/sub"), ("in/shared", "../library")];
    for (link, target) in links.into_iter().chain([("in/loop", "."), ("in/lost.fbx", "nowhere")]) {
        symlink(target, desk.path(link)).unwrap();
    }
    let report = desk.report(RIG);
    let files = by_input(&report);
    assert!(files["shared/c.obj"]["status"] == "rigged" && report["counts"]["failed"] == 4, "{report:#}");
    assert!(report["warnings"][0].as_str().unwrap().starts_with("loop "));
    assert!(desk.bytes("out/a.glb") == b"an artist's" && !desk.path("in/sub/b.glb").exists());
}

#[test]
#[cfg(unix)]
fn names_stay_text() {
    let desk = Desk::new();
    let name = "<img src=x onerror='go()'>\"&amp;勇\x1b";
    desk.file(&format!("<u>/{name}.obj"), format!("mtllib <script>.mtl\n{BAR}")).file("<u>/<i>.glb", "");
    let output = desk.run("rig <u> -o out --method geometric");
    assert!(!output.stdout.contains(&0x1b) && !output.stderr.contains(&0x1b));
    let sheet = text(&desk.bytes("out/sinew-report.html"));
    assert!(["<img src", "<script", "<u>", "<i>", "'go", "\"&amp;"].iter().all(|markup| !sheet.contains(markup)));
    assert!(sheet.contains("&amp;amp;勇") && sheet.contains("&lt;script&gt;.mtl"));
    assert!(desk.path(&format!("out/{name}.glb")).exists());
}

#[test]
fn a_mistake_in_the_command_is_said_once_and_writes_nothing() {
    let desk = Desk::new();
    desk.file("in/bar.obj", BAR).file("empty/notes.txt", "");
    desk.refuse("rig empty -o out", "holds no GLB");
    desk.refuse("rig in -o out.glb", "has to be one too");
    desk.refuse("rig in -o empty/notes.txt", "has to be one too");
    desk.refuse("rig in -o out --preview bend.png", "sinew-report.html");
    desk.refuse("rig in -o out --edits absent.json", "absent.json");
    desk.refuse("rig in -o out --weights absent.safetensors", "absent.safetensors");
    desk.refuse("rig in -o out --method unirig --models empty", "sinew models pull");
    desk.refuse("rig in/bar.obj -o out.glb --memory 1.5GiB", "--memory is for folders");
    for size in ["4096", "0G", "NaNG", "lots"] {
        assert_eq!(desk.run(&format!("rig in -o out --memory {size}")).status.code(), Some(2), "{size}");
    }
}
