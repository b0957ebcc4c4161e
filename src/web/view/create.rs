//! Creating a document, a skill, or a text file in a skill.

use super::editor::{self, CONTENT, CORE, DESCRIPTION, SUMMARY, TITLE, WriteForm};
use super::files;
use super::frame::{PageResult, View};
use super::project_field::{self, PROJECT};
use crate::entry::limits::{Description, Title};
use crate::entry::{DOCUMENT_TYPES, EntryId, Error, Kind, Metadata, Target};
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::textarea;
use crate::web::words::Word;

const ID: Field = Field::new("id", Word::Id)
    .hinted(Word::IdHint)
    .with(r#"autocapitalize="off""#);
const FORMAT: Field = Field::new("format", Word::Format);
const FILE_NAME: Field = Field::new("name", Word::FileName)
    .hinted(Word::FileNameHint)
    .with(r#"required autocapitalize="off""#);

pub fn show_entry(view: &View) -> PageResult {
    view.door.may_write()?;
    let mut values = Fields::default();
    if let Some(project) = view.door.project_or_default(view.project()) {
        values.set(PROJECT.name, project);
    }
    entry_page(view, &values, None)
}

pub fn submit_entry(view: &View, form: &Fields) -> PageResult {
    let show = |problem: Option<&Problem>| entry_page(view, form, problem);
    view.save_or_show(form, || save_entry(view, form), show)
}

fn save_entry(view: &View, form: &Fields) -> PageResult {
    let title: Title = editor::parse(TITLE, form.text(TITLE.name))?;
    let description = textarea::shown(form.text(DESCRIPTION.name));
    let description: Description = editor::parse(DESCRIPTION, &description)?;
    let meta = Metadata {
        title: title.into(),
        description: description.into(),
        project: project_field::chosen(view, form)?,
        ..unchecked_meta(view, new_id(form)?, form)
    };
    let text = typed_text(form);
    match view.door.create(meta.clone(), &text, None) {
        Err(Error::IdTaken { .. }) if exists_as(view, &meta, &text) => {
            Ok(view.already_done(&Target::from(&meta.id)))
        }
        written => Ok(view.after(&written?)),
    }
}

fn new_id(form: &Fields) -> Result<EntryId, Problem> {
    match form.text(ID.name).trim() {
        "" => Ok(EntryId::for_name(form.text(TITLE.name).trim())),
        id => editor::parse(ID, id),
    }
}

/// Why saving would refuse the id or the project.
fn check_place(view: &View, form: &Fields) -> Result<(), Problem> {
    let id = new_id(form)?;
    if let Some(taken) = view.door.entries().get(&id) {
        let archived = taken.meta.archived;
        return Err(Error::IdTaken { id, archived }.into());
    }
    let project = project_field::chosen(view, form)?;
    let project = view.door.project_or_default(project);
    Ok(view.door.may_write_in(project.as_ref())?)
}

fn exists_as(view: &View, meta: &Metadata, text: &str) -> bool {
    let entry = view.door.entry(&meta.id);
    entry.is_ok_and(|entry| entry.meta.details() == meta.details() && entry.text() == text)
}

fn kind(view: &View) -> Kind {
    match view.query.text("kind") {
        "skill" => Kind::Skill,
        _ => Kind::Document,
    }
}

/// The new entry, with only those fields that need no checking.
fn unchecked_meta(view: &View, id: EntryId, form: &Fields) -> Metadata {
    let mut meta = Metadata::new(id, kind(view), String::new(), String::new());
    if meta.is_skill() {
        return meta;
    }
    meta.core = form.is_checked(CORE.name);
    let mut mime_types = DOCUMENT_TYPES.into_iter().map(|(mime_type, _)| mime_type);
    match mime_types.find(|mime_type| *mime_type == form.text(FORMAT.name)) {
        Some(mime_type) => meta.with_format(mime_type, None),
        None => meta,
    }
}

fn typed_text(form: &Fields) -> String {
    textarea::edited("", form.text(CONTENT.name))
}

fn entry_page(view: &View, form: &Fields, problem: Option<&Problem>) -> PageResult {
    let meta = unchecked_meta(view, "new".parse()?, form);
    let controls = view.controls(form);
    let formats = DOCUMENT_TYPES.map(|(mime_type, extension)| (mime_type, format_name(extension)));
    let formats = formats
        .iter()
        .map(|(mime_type, name)| (*mime_type, name.as_str()));
    let fields = html!(
        r#"{title}{description}<div class="pair">{id}{format}</div>{project}{core}{content}"#,
        title = controls.line(TITLE),
        description = controls.area(DESCRIPTION),
        id = controls.line(ID),
        project = project_field::render(view, form, problem),
        format = controls.select(FORMAT, formats).only_if(!meta.is_skill()),
        core = controls.checkbox(CORE).only_if(!meta.is_skill()),
        content = controls.area(CONTENT),
    );
    let editor = WriteForm {
        fields,
        values: form,
        submit: Word::Save,
        // Whether a document waits depends on the fields, so the next page says it.
        entry: meta.is_skill().then_some(&meta),
        cancel: &view.href(""),
    };
    let title = match meta.kind {
        Kind::Document => view.say(Word::NewDocument),
        Kind::Skill => view.say(Word::NewSkill),
    };
    let preview = editor::wants_preview(form).then(|| {
        let target = Target::from(&meta.id);
        let refusal = check_place(view, form).err();
        editor::preview(view, &meta, &target, None, &typed_text(form), refusal)
    });
    editor.page(view, title, problem, Html::default(), preview)
}

fn format_name(extension: &str) -> String {
    match extension {
        "md" => "Markdown".into(),
        "adoc" => "AsciiDoc".into(),
        "txt" => "Text".into(),
        _ => extension.to_uppercase(),
    }
}

pub fn show_file(view: &View, skill: &Target) -> PageResult {
    let entry = view.door.entry(&skill.id)?;
    view.door.may_write_in(entry.meta.project.as_ref())?;
    file_page(view, skill, &Fields::default(), None)
}

pub fn submit_file(view: &View, skill: &Target, form: &Fields) -> PageResult {
    let save = || {
        let target = file_target(skill, form)?;
        files::write(view, target, typed_text(form).as_bytes(), None, form)
    };
    view.save_or_show(form, save, |problem| file_page(view, skill, form, problem))
}

fn file_target(skill: &Target, form: &Fields) -> Result<Target, Problem> {
    let file = editor::parse(FILE_NAME, form.text(FILE_NAME.name).trim())?;
    Ok(Target::new(skill.id.clone(), Some(file)))
}

fn file_page(view: &View, skill: &Target, form: &Fields, problem: Option<&Problem>) -> PageResult {
    let entry = view.door.entry(&skill.id).ok();
    let meta = entry.as_ref().map(|entry| &entry.meta);
    let controls = view.controls(form);
    let editor = WriteForm {
        fields: Html::from_iter([
            controls.line(FILE_NAME),
            controls.area(CONTENT),
            controls.line(SUMMARY),
        ]),
        values: form,
        submit: Word::Save,
        entry: meta,
        cancel: &view.target_href(skill, "/files"),
    };
    let preview = meta.filter(|_| editor::wants_preview(form)).map(|meta| {
        let target = file_target(skill, form).unwrap_or_else(|_| skill.clone());
        let is_taken = target.file.is_some() && view.door.bytes(&target, None).is_ok();
        let refusal = is_taken.then_some(Problem::Other(Word::FileExists));
        editor::preview(view, meta, &target, None, &typed_text(form), refusal)
    });
    let title = view.say(Word::NewFile);
    editor.page(view, title, problem, Html::default(), preview)
}
