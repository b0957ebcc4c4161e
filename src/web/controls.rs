//! The parts of forms. Each shows the value that a `Fields` has under its name, so that a form
//! which comes back with a problem still holds what was typed.

use super::fields::Fields;
use super::html::{Html, Markup};
use super::language::Language;
use super::words::Word;

pub struct Controls<'a> {
    pub language: Language,
    pub values: &'a Fields,
}

/// A control's name, its label, a hint below it, and more attributes of its element.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub label: Word,
    hint: Option<Word>,
    attributes: &'static str,
}

impl Field {
    pub const fn new(name: &'static str, label: Word) -> Self {
        Self {
            name,
            label,
            hint: None,
            attributes: "",
        }
    }

    pub const fn hinted(self, hint: Word) -> Self {
        Self {
            hint: Some(hint),
            ..self
        }
    }

    pub const fn with(self, attributes: &'static str) -> Self {
        Self { attributes, ..self }
    }
}

impl Controls<'_> {
    pub fn hidden(&self, name: &str) -> Html {
        hidden(name, self.values.text(name))
    }

    /// There is no `maxlength`: a browser would cut a pasted text silently.
    pub fn line(&self, field: Field) -> Html {
        let control = html!(
            r#"<input {} value="{}" {}>"#,
            identity(field),
            self.values.text(field.name),
            Html::trusted(field.attributes.into())
        );
        self.labelled(field, control)
    }

    pub fn area(&self, field: Field) -> Html {
        // A browser drops the first line break, so the text's own must be the second.
        let control = html!(
            "<textarea {} {}>\n{}</textarea>",
            identity(field),
            Html::trusted(field.attributes.into()),
            self.values.text(field.name)
        );
        self.labelled(field, control)
    }

    /// No page can fill this in, so a file must be chosen again after a problem.
    pub fn file(&self, field: Field) -> Html {
        let control = html!(r#"<input type="file" {} required>"#, identity(field));
        self.labelled(field, control)
    }

    /// Each option is a value and its label.
    pub fn select<'o>(
        &self,
        field: Field,
        options: impl IntoIterator<Item = (&'o str, &'o str)>,
    ) -> Html {
        let chosen = self.values.text(field.name);
        let options = options.into_iter().map(|(value, label)| {
            let selected = html!(" selected").only_if(value == chosen);
            html!(
                r#"<option value="{}"{}>{}</option>"#,
                value,
                selected,
                label
            )
        });
        let options: Html = options.collect();
        let control = html!("<select {}>{}</select>", identity(field), options);
        self.labelled(field, control)
    }

    pub fn checkbox(&self, field: Field) -> Html {
        html!(
            r#"<div class="choice"><input type="checkbox" {identity} value="true"{checked}><label for="Field-{name}">{label}</label>{hint}</div>"#,
            identity = identity(field),
            checked = html!(" checked").only_if(self.values.is_checked(field.name)),
            name = field.name,
            label = self.language.say(field.label),
            hint = self.hint(field),
        )
    }

    fn labelled(&self, field: Field, control: Html) -> Html {
        html!(
            r#"<div class="field"><label for="Field-{}">{}</label>{}{}</div>"#,
            field.name,
            self.language.say(field.label),
            control,
            self.hint(field)
        )
    }

    fn hint(&self, field: Field) -> Html {
        let Some(hint) = field.hint else {
            return Html::default();
        };
        let hint = self.language.say(hint);
        html!(r#"<p class="quiet" id="Hint-{}">{}</p>"#, field.name, hint)
    }
}

/// The attributes that tie a control to its label and its hint.
fn identity(field: Field) -> Html {
    let described = html!(r#" aria-describedby="Hint-{}""#, field.name);
    html!(
        r#"id="Field-{0}" name="{0}"{1}"#,
        field.name,
        described.only_if(field.hint.is_some())
    )
}

pub fn hidden(name: &str, value: impl Markup) -> Html {
    html!(r#"<input type="hidden" name="{}" value="{}">"#, name, value)
}
