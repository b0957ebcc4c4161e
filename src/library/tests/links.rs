//! Where a link leads when several imported files could be meant.

use super::*;

#[test]
fn a_folder_means_its_readme_a_slash_the_root_and_an_archived_file_comes_last() {
    let library = open(&FakeDisk::new()).unwrap();
    let door = anna(&library);
    for (id, origin) in [
        ("start", "/repo/guide/start.md"),
        ("front", "/repo/colors/README.md"),
        ("near", "/repo/guide/logo.md"),
        ("top", "/repo/logo.md"),
        ("archived", "/repo/logo.md"),
    ] {
        let mut meta = meta(id, Kind::Document);
        meta.origin = Some(origin.into());
        meta.archived = id == "archived";
        door.create(meta, "text", None).unwrap();
    }
    let entries = door.entries();
    let links = LinkResolver::new(door, &entries);
    let from = &door.entry(&"start".parse().unwrap()).unwrap().meta;
    for (link, id) in [
        ("../colors/", "front"),
        ("logo.md", "near"),
        ("/logo.md", "top"),
    ] {
        let Some(LinkTarget::Text(found)) = links.find(from, None, link) else {
            panic!("{link} leads nowhere")
        };
        assert_eq!(found, target(id, None), "{link}");
    }
}
