//! What the forms that write have in common: their fields, their buttons, and the preview.

use std::str::FromStr;

use super::comparison::text_diff;
use super::frame::View;
use super::parts::{link, note, warning_notes};
use super::text;
use crate::entry::limits::{self, Summary};
use crate::entry::warning::Warning;
use crate::entry::{EntryId, Error, Metadata, Project, Revision, Target};
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::problem::Problem;
use crate::web::words::Word;

pub const CONTENT: Field = Field::new("content", Word::Content);
pub const SUMMARY: Field = Field::new("summary", Word::Summary).hinted(Word::SummaryHint);
pub const TITLE: Field = Field::new("title", Word::Title);
pub const DESCRIPTION: Field =
    Field::new("description", Word::Description).hinted(Word::DescriptionHint);
pub const PROJECT: Field = Field::new("project", Word::Project).hinted(Word::ProjectHint);
pub const CORE: Field = Field::new("core", Word::Core).hinted(Word::CoreHint);
/// The hidden field that names what the form was filled from.
pub const BASE: &str = "base";

pub struct Form<'a> {
    pub fields: Html,
    pub submit: Word,
    /// Whether the change will wait for a person.
    pub proposes: bool,
    pub has_preview: bool,
    pub cancel: &'a str,
}

impl Form<'_> {
    /// It is sent to the page's own address. As multipart, text takes a third of the room.
    pub fn render(self, view: &View) -> Html {
        let preview = html!(
            r#"<button name="step" value="preview" formaction="{}#Preview" formnovalidate>{}</button>"#,
            view.here(),
            view.say(Word::Preview)
        );
        let submit = if self.proposes {
            Word::Propose
        } else {
            self.submit
        };
        html!(
            r#"<form id="Form" method="post" action="{action}" enctype="multipart/form-data">{fields}{proposes}
<p class="actions"><button class="primary">{submit}</button>{preview}{cancel}</p></form>"#,
            action = view.here(),
            fields = self.fields,
            proposes = note(view, "notice", Word::WillBeProposed).only_if(self.proposes),
            submit = view.say(submit),
            preview = preview.only_if(self.has_preview),
            cancel = link(view, self.cancel, Word::Cancel),
        )
    }
}

pub fn content_field(view: &View, values: &Fields) -> Html {
    view.controls(values)
        .area(CONTENT, html!(r#"class="text""#))
}

pub fn summary_field(view: &View, values: &Fields) -> Html {
    view.controls(values).line(SUMMARY, html!("required"))
}

/// Title and description.
pub fn naming_fields(view: &View, values: &Fields) -> Html {
    let controls = view.controls(values);
    Html::from_iter([
        controls.line(TITLE, html!("required")),
        controls.area(DESCRIPTION, html!(r#"rows="2""#)),
    ])
}

pub fn project_field(view: &View, values: &Fields) -> Html {
    let entries = view.door.entries();
    let projects = entries.projects().into_iter();
    let options = projects.map(|project| html!(r#"<option value="{}">"#, project));
    html!(
        r#"{}<datalist id="Projects">{}</datalist>"#,
        view.controls(values)
            .line(PROJECT, html!(r#"list="Projects" autocomplete="off""#)),
        Html::from_iter(options)
    )
}

pub fn wants_preview(form: &Fields) -> bool {
    form.text("step") == "preview"
}

/// `old` is the text that the writer began with, if there was one.
pub fn preview(
    view: &View,
    meta: &Metadata,
    target: &Target,
    old: Option<&str>,
    new: &str,
) -> Html {
    let checked = match &target.file {
        Some(_) => limits::content(new),
        None => meta.check_content(new),
    };
    let mut shown = html!(
        r#"<h2 id="Preview">{}</h2><p class="caution">{} {}</p>"#,
        view.say(Word::Preview),
        view.say(Word::NotSavedYet),
        link(view, "#Form", Word::BackToText)
    );
    if let Err(error) = checked {
        shown.push(Problem::from(error).alert(view.language));
        return shown;
    }
    shown.push(warning_notes(view, &Warning::all_in(new)));
    if let Some(old) = old {
        shown.push(text_diff(view, old, new));
    }
    shown.push(text::rendered(view, meta, target, new));
    shown
}

pub fn parse<T: FromStr<Err: Into<Error>>>(field: Field, text: &str) -> Result<T, Problem> {
    text.parse::<T>()
        .map_err(|error| Problem::Field(field.label, error.into()))
}

pub fn summary(form: &Fields) -> Result<Summary, Problem> {
    parse(SUMMARY, form.text(SUMMARY.name))
}

pub fn base_revision(form: &Fields) -> Result<Revision, Problem> {
    let base = form.text(BASE).parse();
    base.map_err(|_| Problem::Other(Word::BrokenForm))
}

/// `Müller Bau` gives `mueller-bau`.
pub fn id_from_name(field: Field, name: &str) -> Result<EntryId, Problem> {
    let bad_id = |invalid| Problem::Field(field.label, Error::Invalid(invalid));
    EntryId::from_name(name).map_err(bad_id)
}

pub fn project(form: &Fields) -> Result<Option<Project>, Problem> {
    match form.text(PROJECT.name).trim() {
        "" => Ok(None),
        name => parse(PROJECT, id_from_name(PROJECT, name)?.as_str()).map(Some),
    }
}
