//! Keep, Forget, and files: what reaches the disk, and what the user is told.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use egui::{Key, Modifiers};

use nice_plug::prelude::Params;
use quietude::Profile;
use quietude::render::Clip;
use quietude::train::ProfileMaker;
use quietude_test_support::pink_noise;

use crate::rig::{Rig, wait_for};
use crate::studio::{RATE, scene};

pub const LOAD: &str = "Load a profile…";
const SAVE: &str = "Save what is kept…";

/// What the command makes from room tone.
fn made_profile(name: &str) -> Profile {
    let mut maker = ProfileMaker::new();
    maker.add(&Clip { rate: RATE, channels: vec![pink_noise(RATE, 3 * RATE as usize, 3)] }).unwrap();
    maker.finish(name).unwrap()
}

fn kept(rig: &Rig) -> Arc<Profile> {
    rig.studio.params.remote.profile()
}

fn marks_dirty(rig: &Rig) -> bool {
    rig.studio.gestures().contains(&"set Profile revision".into())
}

/// Types over the dialog's folder (field 0) or file name (field 1), and presses Enter.
fn enter(rig: &mut Rig, field: usize, text: &str) {
    rig.field(field).focus();
    rig.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    rig.type_and(text, Key::Enter);
}

/// A listing that arrives resets the dialog's folder field.
fn wait_for_listing(rig: &mut Rig) {
    wait_for("the listing", || {
        rig.harness.step();
        !rig.shows("Reading the folder")
    });
}

/// Opens a dialog, and goes to `folder` in it.
fn browse(rig: &mut Rig, item: &str, folder: &Path) {
    rig.click("Profile");
    rig.click(item);
    wait_for_listing(rig);
    enter(rig, 0, folder.to_str().unwrap());
    wait_for_listing(rig);
    assert_eq!(rig.field(0).value().as_deref(), folder.to_str(), "the test would go on in the home folder");
}

fn load(rig: &mut Rig, item: &str, folder: &Path, name: &str) {
    browse(rig, item, folder);
    rig.click(&format!("🗋 {name}"));
    rig.click("Open");
}

fn save(rig: &mut Rig, folder: &Path, name: &str) {
    browse(rig, SAVE, folder);
    enter(rig, 1, name);
}

#[test]
fn keep_and_forget_mark_the_project_and_can_be_undone() {
    let mut rig = Rig::new();
    rig.click("Keep");
    assert!(kept(&rig).is_empty() && !marks_dirty(&rig));
    rig.play(&scene()[..3 * RATE as usize]);
    rig.click("Keep");
    let profile = kept(&rig);
    assert!(!profile.noise.is_empty() && marks_dirty(&rig) && rig.shows("Noise kept"));

    rig.click("Forget");
    assert!(kept(&rig).is_empty() && marks_dirty(&rig) && rig.shows("Nothing kept"));
    rig.click("Undo");
    assert!(kept(&rig) == profile && marks_dirty(&rig));

    rig.click("Forget");
    rig.pause(11.0);
    rig.settle();
    assert!(!rig.shows("Undo"));
}

#[test]
fn the_commands_profile_loads_and_is_saved_back_unchanged() {
    let (folder, profile) = (tempfile::tempdir().unwrap(), made_profile("Küche"));
    fs::write(folder.path().join("Küche.quietude"), profile.to_bytes()).unwrap();
    let mut rig = Rig::new();
    load(&mut rig, LOAD, folder.path(), "Küche.quietude");
    rig.wait_to_see("Loaded “Küche.quietude”");
    assert!(*kept(&rig) == profile && marks_dirty(&rig));

    save(&mut rig, folder.path(), "scene 4.2");
    rig.wait_to_see("Saved “scene 4.2.quietude”");
    assert_eq!(fs::read(folder.path().join("scene 4.2.quietude")).unwrap(), profile.to_bytes());

    rig.click("Profile");
    rig.click("Remove the dictionary “Küche”");
    assert!(kept(&rig).dictionaries.is_empty() && kept(&rig).noise == profile.noise && marks_dirty(&rig));
}

#[test]
fn adding_a_dictionary_leaves_the_kept_and_the_learnt_noise() {
    let (folder, profile) = (tempfile::tempdir().unwrap(), made_profile("fan"));
    fs::write(folder.path().join("fan.quietude"), profile.to_bytes()).unwrap();
    fs::write(folder.path().join("bare.quietude"), Profile { dictionaries: vec![], ..profile.clone() }.to_bytes())
        .unwrap();
    let mut rig = Rig::new();
    rig.play(&scene()[..RATE as usize]);
    let learnt = rig.studio.params.remote.learnt().noise;
    load(&mut rig, "Add a dictionary…", folder.path(), "bare.quietude");
    rig.wait_to_see("it holds no dictionary");
    load(&mut rig, "Add a dictionary…", folder.path(), "fan.quietude");
    rig.wait_to_see("1 dictionary kept");
    assert!(kept(&rig).noise.is_empty() && kept(&rig).dictionaries == profile.dictionaries);
    rig.click("Undo");
    assert!(kept(&rig).is_empty() && !learnt.is_empty() && rig.studio.params.remote.learnt().noise == learnt);
}

#[test]
fn a_file_is_replaced_only_when_the_user_says_so() {
    let (folder, profile) = (tempfile::tempdir().unwrap(), made_profile("hall"));
    let path = folder.path().join("hall.quietude");
    fs::write(&path, "precious").unwrap();
    let mut rig = Rig::new();
    rig.studio.params.remote.set_profile(Arc::new(profile.clone()));
    for answer in ["Cancel", "Replace"] {
        save(&mut rig, folder.path(), "hall");
        rig.wait_to_see("“hall.quietude” already exists");
        assert_eq!(fs::read(&path).unwrap(), b"precious");
        rig.click(answer);
    }
    rig.wait_to_see("Saved");
    assert_eq!(fs::read(&path).unwrap(), profile.to_bytes());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "a draft is left behind");
}

#[test]
fn file_errors_are_told_in_plain_words_and_change_nothing() {
    let (folder, profile) = (tempfile::tempdir().unwrap(), Arc::new(made_profile("hall")));
    let mut rig = Rig::new();
    rig.studio.params.remote.set_profile(profile.clone());
    let whole = profile.to_bytes();
    for (name, bytes) in [("empty.quietude", &[][..]), ("text.quietude", b"hello"), ("cut.quietude", &whole[..500])] {
        fs::write(folder.path().join(name), bytes).unwrap();
        load(&mut rig, LOAD, folder.path(), name);
        rig.wait_to_see(&format!("Could not load “{name}”: {}.", Profile::from_bytes(bytes).err().unwrap()));
    }

    browse(&mut rig, LOAD, folder.path());
    fs::remove_file(folder.path().join("cut.quietude")).unwrap();
    rig.click("🗋 cut.quietude");
    rig.click("Open");
    rig.wait_to_see("Could not load “cut.quietude”: there is no such file or folder.");

    save(&mut rig, folder.path(), "missing/hall");
    rig.wait_to_see("Could not save “hall.quietude”: there is no such file or folder.");
    rig.pause(60.0);
    rig.click("Close");
    assert!(!rig.shows("Could not") && kept(&rig) == profile && !marks_dirty(&rig));
}

#[test]
fn an_unreadable_profile_in_the_project_is_reported() {
    let mut rig = Rig::new();
    let params = rig.studio.params.clone();
    params.remote.set_profile(Arc::new(made_profile("hall")));
    let mut fields = params.serialize_fields();
    *fields.get_mut("profile").unwrap() = "\"AAAA\"".into();
    params.deserialize_fields(&fields);
    rig.wait_to_see(&params.profile_error().unwrap());
}
