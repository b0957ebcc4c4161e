//! A skill's files and images, and uploading one. With `file` in the address, that one is replaced.

use super::base::{self, FIRST_BASE};
use super::editor::{self, SUMMARY, WriteForm};
use super::frame::{BASE, PageResult, View};
use super::parts::{button, figure, heading, may_change, name, name_link, note, picture};
use super::upload;
use crate::entry::{Entry, Error, RelPath, Revision, Target};
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::words::Word;

const UPLOAD: Field = Field::new("upload", Word::ChooseFile);
const NAME: Field = Field::new("name", Word::FileName)
    .hinted(Word::UploadNameHint)
    .with(r#"autocapitalize="off""#);

pub fn show(view: &View, target: &Target) -> PageResult {
    if target.file.is_none() {
        return page(view, target, &Fields::default(), None);
    }
    let current = Revision::of(&view.door.bytes(target, None)?);
    view.pinned(current, |base| {
        page(view, target, &Fields::default().with(BASE, base), None)
    })
}

pub fn upload(view: &View, target: &Target, form: &Fields) -> PageResult {
    base::save_or_rebase(
        view,
        form,
        || save(view, target, form),
        |theirs| Ok(base::moved(form, theirs)),
        |values, problem| page(view, target, values, problem),
    )
}

fn save(view: &View, target: &Target, form: &Fields) -> PageResult {
    let Some(upload) = &form.upload else {
        return Err(Problem::Other(Word::NoFileChosen));
    };
    let (file, expected): (RelPath, _) = match &target.file {
        Some(file) => (file.clone(), Some(base::revision(form)?)),
        None => {
            let path = upload::path(form.text(NAME.name), upload);
            (editor::parse(NAME, &path)?, None)
        }
    };
    upload::check(view, &file, &upload.bytes)?;
    let target = Target::new(target.id.clone(), Some(file));
    write(view, target, &upload.bytes, expected, form)
}

pub fn write(
    view: &View,
    target: Target,
    bytes: &[u8],
    expected: Option<Revision>,
    form: &Fields,
) -> PageResult {
    let file = target.file.as_ref().map(RelPath::to_string);
    let summary = editor::summary(form)?;
    match view.door.write_skill_file(target, bytes, expected, summary) {
        Err(Error::Conflict(conflict)) if conflict.current == Revision::of(bytes) => {
            Ok(view.already_done(&conflict.target))
        }
        // Such as `.git/config`, or a name below that of another file.
        Err(Error::Refused(_)) => Err(Problem::Filled(
            Word::BadPath,
            vec![file.unwrap_or_default()],
        )),
        written => Ok(view.after(&written?)),
    }
}

fn page(view: &View, target: &Target, form: &Fields, problem: Option<&Problem>) -> PageResult {
    let entry = view.door.entry(&target.id)?;
    if entry.meta.folder().is_none() {
        return Err(Problem::NoSuchPage);
    }
    let may_change = may_change(view, &entry.meta);
    let skill = Target::from(&target.id);
    let new_file = button(view, &view.target_href(&skill, "/new-file"), Word::NewFile);
    let mut main = heading(view, &entry, &skill, new_file.only_if(may_change));
    main.push(view.alert(problem));
    if target.file.is_none() && problem.is_none() {
        main.push(list(view, &entry)?);
    }
    let title = name(&entry.meta, target);
    if !may_change && problem.is_none() {
        return Ok(view.page(&title, main));
    }
    main.push(upload_form(view, &entry, target, form)?);
    Ok(view.form_page(&title, main, problem))
}

fn list(view: &View, entry: &Entry) -> Result<Html, Problem> {
    let mut images = Html::default();
    let mut others = Html::default();
    for (file, stat) in view.door.files(&entry.meta)? {
        let target = Target::new(entry.meta.id.clone(), Some(file.clone()));
        let link = name_link(&view.target_href(&target, ""), file.as_str());
        let download = view.target_href(&target, "/download");
        let facts = html!(
            r#"<p class="quiet">{} · <a href="{}">{}</a></p>"#,
            view.language.size(stat.len as usize),
            download,
            view.say(Word::Download)
        );
        let picture = picture(&target, &download);
        if picture.is_empty() {
            others.push(html!(r#"<li class="spread">{}{}</li>"#, link, facts));
        } else {
            images.push(html!(
                r#"<li class="card">{}{}{}</li>"#,
                picture,
                link,
                facts
            ));
        }
    }
    Ok(html!(
        r#"{}<ul class="rows">{}</ul>"#,
        html!(r#"<ul class="cards images">{}</ul>"#, images).only_if(!images.is_empty()),
        others
    ))
}

fn upload_form(
    view: &View,
    entry: &Entry,
    target: &Target,
    form: &Fields,
) -> Result<Html, Problem> {
    let heading = match &target.file {
        Some(file) => html!(
            "<h2>{}</h2>{}",
            view.fill(Word::ReplaceFile, &[&visible(file.as_str())]),
            replaced_version(view, target, form)?
        ),
        None => html!("<h2>{}</h2>", view.say(Word::UploadFile)),
    };
    let controls = view.controls(form);
    let upload = WriteForm {
        fields: html!(
            r#"{base}<div class="pair">{chooser}{name}</div>{summary}"#,
            base = base::hidden_fields(&controls),
            chooser = controls.file(UPLOAD),
            name = controls.line(NAME).only_if(target.file.is_none()),
            summary = controls.line(SUMMARY),
        ),
        values: form,
        submit: Word::Upload,
        entry: Some(&entry.meta),
        cancel: &view.target_href(target, ""),
    };
    Ok(html!("{}{}", heading, upload.render(view)))
}

/// The version that the upload would replace.
fn replaced_version(view: &View, target: &Target, form: &Fields) -> Result<Html, Problem> {
    let base = base::revision(form)?;
    let is_outdated = Revision::of(&view.door.bytes(target, None)?) != base;

    Ok(Html::from_iter([
        base::outdated_note(view).only_if(is_outdated),
        note(view, "caution", Word::ReplacesTheirFile).only_if(form.has(FIRST_BASE)),
        figure(view, target, Some(base)),
    ]))
}
