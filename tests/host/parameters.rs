//! Parameters as a host lists, shows and reads them.

use std::collections::BTreeSet;

use quietude::engine::Settings;
use quietude::plugin::QuietudeParams;

use crate::studio::built;

#[test]
fn ids_names_and_defaults_are_what_projects_expect() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    let parameters = plugin.parameters();
    // The framework's hash of an id is what a host stores with its automation.
    let hash =
        |id: &str| id.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) << 1 >> 1;
    let expected = [
        ("method", "Method"),
        ("lambda", "Lambda"),
        ("reduction", "Reduction"),
        ("listen", "Listen"),
        ("learn", "Learn"),
        ("link", "Link"),
        ("bypass", "Bypass"),
        ("band1", "Band 100 Hz"),
        ("band2", "Band 350 Hz"),
        ("band3", "Band 1.2 kHz"),
        ("band4", "Band 4 kHz"),
        ("band5", "Band 12 kHz"),
        ("steady", "Steady"),
        ("repeating", "Repeating"),
        ("other", "Other"),
        ("solo", "Solo"),
        ("revision", "Profile revision"),
    ];
    let listed: Vec<_> = parameters.iter().map(|parameter| (parameter.id, parameter.name.as_str())).collect();
    assert_eq!(listed, expected.map(|(id, name)| (hash(id), name)));
    assert_eq!(listed.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len(), listed.len());
    for parameter in &parameters {
        assert_eq!(parameter.automatable, parameter.name != "Profile revision");
        assert_eq!(parameter.bypass, parameter.name == "Bypass");
    }
    assert_eq!(QuietudeParams::default().settings(), Settings::DEFAULT);
}

#[test]
fn typed_values_are_read_as_people_write_them() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    for (name, typed, shown) in [
        ("Reduction", "12", "12.0 dB"),
        ("Reduction", " -7,5 dB ", "7.5 dB"),
        ("Reduction", "18db", "18.0 dB"),
        ("Reduction", "0", "0.0 dB"),
        ("Reduction", "MAX", "Max"),
        ("Reduction", "59.97", "Max"),
        ("Reduction", "-inf", "Max"),
        ("Lambda", ".5", "0.50"),
        ("Lambda", "7", "1.00"),
        ("Band 4 kHz", "150%", "150 %"),
        ("Steady", "-3 %", "0 %"),
        ("Method", "Matched", "Matched"),
        ("Solo", "Other", "Other"),
    ] {
        plugin.set(name, typed);
        assert_eq!(plugin.text(name), shown, "{typed} typed into {name}");
    }
    for (name, typed) in [("Reduction", "loud"), ("Reduction", ""), ("Lambda", "NaN"), ("Method", "Magic")] {
        assert_eq!(plugin.parse(name, typed), None, "{typed} typed into {name}");
    }
}
