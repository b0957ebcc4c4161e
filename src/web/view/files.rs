//! A skill's files and images, and uploading one. With `file` in the address, that one is replaced.

use unicode_normalization::UnicodeNormalization;

use super::editor::{self, BASE, Form};
use super::frame::{Outcome, View};
use super::parts::{button, heading, may_change, name, name_link, picture};
use crate::entry::{Entry, Error, Invalid, RelPath, Revision, Target};
use crate::web::controls::{Field, identity};
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::words::Word;

const UPLOAD: Field = Field::new("upload", Word::ChooseFile);
const NAME: Field = Field::new("name", Word::FileName).hinted(Word::UploadNameHint);

pub fn show(view: &View, target: &Target) -> Outcome {
    page(view, target, &Fields::default(), None)
}

pub fn upload(view: &View, target: &Target, form: &Fields) -> Outcome {
    let show = |problem: Option<&Problem>| page(view, target, form, problem);
    view.save_or_show(form, || save(view, target, form), show)
}

fn save(view: &View, target: &Target, form: &Fields) -> Outcome {
    let Some(upload) = &form.upload else {
        return Err(Problem::Other(Word::NoFileChosen));
    };
    if target.file.is_some() {
        let base = editor::base_revision(form)?;
        return write(view, target.clone(), &upload.bytes, Some(base), form);
    }
    let name = match form.text(NAME.name).trim() {
        "" => format!("assets/{}", upload.name),
        name => name.into(),
    };
    // A Mac spells umlauts in file names otherwise than anyone types them in a link.
    let file: RelPath = editor::parse(NAME, &name.nfc().collect::<String>())?;
    let target = Target::new(target.id.clone(), Some(file));
    write(view, target, &upload.bytes, None, form)
}

pub fn write(
    view: &View,
    target: Target,
    bytes: &[u8],
    expected: Option<Revision>,
    form: &Fields,
) -> Outcome {
    if let Some(file) = target.file.as_ref().filter(|file| file.is_clutter()) {
        return Err(Problem::Library(
            Invalid::Path {
                text: file.to_string(),
                cause: String::new(),
            }
            .into(),
        ));
    }
    let summary = editor::summary(form)?;
    match view.door.write_skill_file(target, bytes, expected, summary) {
        Err(Error::Conflict(conflict)) if conflict.current == Revision::of(bytes) => {
            Ok(view.already_done(&conflict.target))
        }
        written => Ok(view.after(&written?)),
    }
}

fn page(view: &View, target: &Target, form: &Fields, problem: Option<&Problem>) -> Outcome {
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
    let mut values = form.clone();
    let mut title = view.fill(Word::UploadFile, &[]);
    if let Some(file) = &target.file {
        values.set(BASE, Revision::of(&view.door.bytes(target, None)?));
        title = view.fill(Word::ReplaceFile, &[&visible(file.as_str())]);
    }
    let controls = view.controls(&values);
    let chooser = html!(r#"<input type="file" {} required>"#, identity(UPLOAD));
    let name = controls.line(NAME, html!(r#"autocapitalize="off""#));
    let upload = Form {
        fields: html!(
            r#"{base}<div class="pair">{chooser}{name}</div>{summary}"#,
            base = controls.hidden(BASE),
            chooser = controls.labelled(UPLOAD, chooser),
            name = name.only_if(target.file.is_none()),
            summary = editor::summary_field(view, &values),
        ),
        submit: Word::Upload,
        proposes: view.door.proposes(&entry.meta),
        has_preview: false,
        cancel: &view.target_href(target, ""),
    };
    Ok(html!("<h2>{}</h2>{}", title, upload.render(view)))
}
