//! What the forms that write have in common: their fields, their buttons, and the preview.

use std::str::FromStr;

use super::base;
use super::comparison::text_diff;
use super::frame::{PageResult, View};
use super::parts::{link, note, note_with_link, title_bar, warning_notes};
use super::text;
use crate::entry::limits::{self, Summary};
use crate::entry::warning::Warning;
use crate::entry::{Error, Metadata, Target};
use crate::web::controls::Field;
use crate::web::fields::Fields;
use crate::web::html::Html;
use crate::web::markdown::visible;
use crate::web::problem::Problem;
use crate::web::words::Word;

pub const CONTENT: Field = Field::new("content", Word::Content).with(r#"class="text""#);
pub const SUMMARY: Field = Field::new("summary", Word::Summary)
    .hinted(Word::SummaryHint)
    .with("required");
pub const TITLE: Field = Field::new("title", Word::Title).with("required");
pub const DESCRIPTION: Field = Field::new("description", Word::Description)
    .hinted(Word::DescriptionHint)
    .with(r#"rows="2""#);
pub const CORE: Field = Field::new("core", Word::Core).hinted(Word::CoreHint);

pub struct WriteForm<'a> {
    pub fields: Html,
    /// What the fields hold.
    pub values: &'a Fields,
    pub submit: Word,
    /// The entry that it changes, which decides whether the change is a proposal.
    pub entry: Option<&'a Metadata>,
    pub cancel: &'a str,
}

impl WriteForm<'_> {
    pub fn render(self, view: &View) -> Html {
        self.render_with(view, Html::default())
    }

    /// A whole page for typing a text: `notes` stand above the form, and `preview` below it.
    pub fn page(
        self,
        view: &View,
        title: &str,
        problem: Option<&Problem>,
        notes: Html,
        preview: Option<Html>,
    ) -> PageResult {
        let preview_button = html!(
            r#"<button name="step" value="preview" formaction="{}#Preview" formnovalidate>{}</button>"#,
            view.here(),
            view.say(Word::Preview)
        );
        let main = Html::from_iter([
            title_bar(visible(title), Html::default()),
            view.alert(problem),
            notes,
            self.render_with(view, preview_button),
            preview.unwrap_or_default(),
        ]);
        Ok(view.form_page(title, main, problem))
    }

    /// It is sent as multipart: URL encoding can make a text three times as large.
    fn render_with(self, view: &View, more_buttons: Html) -> Html {
        let proposes = self.entry.is_some_and(|meta| view.door.proposes(meta));
        html!(
            r#"<form id="Form"{name} method="post" action="{action}" enctype="multipart/form-data">{fields}{proposes}
<p class="actions"><button class="primary">{submit}</button>{more}{cancel}</p></form>"#,
            name = base::form_name(self.values),
            action = view.here(),
            fields = self.fields,
            proposes = note(view, "notice", Word::WillBeProposed).only_if(proposes),
            submit = view.say(if proposes { Word::Propose } else { self.submit }),
            more = more_buttons,
            cancel = link(view, self.cancel, Word::Cancel),
        )
    }
}

pub fn wants_preview(form: &Fields) -> bool {
    form.text("step") == "preview"
}

/// How `new` would look, and how it differs from `old`. `refusal` is why saving would fail
/// even if the text is valid.
pub fn preview(
    view: &View,
    meta: &Metadata,
    target: &Target,
    old: Option<&str>,
    new: &str,
    refusal: Option<Problem>,
) -> Html {
    let mut shown = html!(r#"<h2 id="Preview">{}</h2>"#, view.say(Word::Preview));
    shown.push(note_with_link(
        view,
        "caution",
        Word::NotSavedYet,
        "#Form",
        Word::BackToText,
    ));
    shown.push(view.alert(refusal.as_ref()));
    if let Err(error) = check_text(view, meta, target, new) {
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

/// Fails where a write of this text would, so that no page promises it.
pub fn check_text(view: &View, meta: &Metadata, target: &Target, text: &str) -> Result<(), Error> {
    match &target.file {
        Some(_) => limits::content(text)?,
        None => meta.check_content(text)?,
    }
    view.door.check_secrets(text)
}

pub fn parse<T: FromStr<Err: Into<Error>>>(field: Field, text: &str) -> Result<T, Problem> {
    text.parse::<T>()
        .map_err(|error| Problem::Field(field.label, error.into()))
}

pub fn summary(form: &Fields) -> Result<Summary, Problem> {
    parse(SUMMARY, form.text(SUMMARY.name))
}
