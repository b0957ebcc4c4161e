//! Importing an edited export.

use super::*;

#[test]
fn an_image_that_was_forced_back_to_its_export_can_be_edited_again() {
    let library = open(&FakeDisk::new()).unwrap();
    let door = anna(&library);
    let logo = target("build", Some("logo.png"));
    let path = logo.file.clone().unwrap();
    let write = |bytes: &[u8], expected| {
        let written = door.write_skill_file(logo.clone(), bytes, expected, "why".parse().unwrap());
        written.unwrap().revision
    };
    let exported = write(b"\xff exported", None);
    write(b"\xff by a colleague", Some(exported));

    for (bytes, force) in [(&b"\xff exported"[..], true), (b"\xff edited", false)] {
        let item = ImportItem {
            meta: meta("build", Kind::Skill),
            text: "Build.\n".into(),
            files: vec![ImportFile {
                path: path.clone(),
                bytes: bytes.into(),
                executable: false,
            }],
            exported: Some(Exported {
                id: logo.id.clone(),
                project: None,
                revision: Some(Revision::of(b"Build.\n")),
                files: [(path.clone(), exported)].into(),
            }),
        };
        let options = ImportOptions {
            update: true,
            force,
            ..ImportOptions::default()
        };
        door.import(&[item], options).unwrap().remove(0).unwrap();
        assert_eq!(door.bytes(&logo, None).unwrap(), bytes);
    }
}
